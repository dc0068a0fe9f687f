/* Fuzzes the reader of what was seen outside the heap, and the judgement of what it read. */
#include "heapsnap/outside/kinds.h"
#include "tests/fuzz/support/target.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_source *in = hf_source_from_memory((hf_text){(const char *)data, size}, 0);
    hf_outside_log log;
    hf_error err = {0};
    if (hf_outside_log_read(&log, in, &err) == HF_OK) {
        hf_outside_shares shares = hf_judge_outside(&log, 0);
        for (size_t i = 0; i < shares.count; i++)
            assert(shares.items[i].bytes > 0);
    }
    hf_outside_log_clear(&log);
    hf_source_close(in);
    return 0;
}
