/* Fuzzes the reader of polls, and the verdict on three of them, which NULs divide. */
#include "heapsnap/survivors/survivors.h"
#include "tests/fuzz/support/target.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_text rest = {(const char *)data, size};
    hf_sampled_heap heap = {0};
    hf_error err = {0};
    bool is_series = true;
    for (size_t i = 0; is_series && i < HF_POLL_COUNT; i++) {
        hf_profile_poll *poll = &heap.polls[i];
        is_series = hf_profile_poll_parse(poll, hf_text_split(&rest, '\0'), &err) == HF_OK &&
                    poll->run.id &&
                    (!i || hf_profile_poll_mark(poll).time_ms >
                               hf_profile_poll_mark(&heap.polls[i - 1]).time_ms);
    }
    if (is_series) {
        hf_sampled_heap_judge(&heap, &(hf_survivor_options){.floor_bytes = -1});
        assert(heap.verdict != HF_SERIES_LEAK || heap.findings.count);
        hf_profile_free(hf_surviving_profile(&heap));
    }
    hf_sampled_heap_clear(&heap);
    return 0;
}
