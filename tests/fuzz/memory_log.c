/* Fuzzes the reader of memory logs, and the verdict on what it read. */
#include "heapsnap/series/native.h"
#include "tests/fuzz/support/target.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_source *in = hf_source_from_memory((hf_text){(const char *)data, size}, 0);
    hf_memory_log log;
    hf_error err = {0};
    if (hf_memory_log_read(&log, in, &err) == HF_OK || log.count) {
        hf_native_growth growth = hf_judge_native(&log, 0, 0);
        assert(growth.trend != HF_NATIVE_GROWING || growth.unexplained_bytes >= growth.floor_bytes);
        hf_free(growth.rss_bytes.items);
    }
    hf_free(log.items);
    hf_source_close(in);
    return 0;
}
