#include "heapsnap/leaks/per_call.h"

enum { SLOT_BYTES = 4 }; /* the least that an entry can take */

/* Among many calls, a branch that only some take shows as well. */
static int64_t fewest_entries(int64_t calls)
{
    enum { CONVINCING = 100, RAREST_BRANCH = 20, FEWEST = 3 };
    int64_t most_calls = calls - calls / 4;
    return HF_MAX(HF_MIN(most_calls, HF_MAX(CONVINCING, calls / RAREST_BRANCH)), FEWEST);
}

static bool gains_each_time(const int64_t *values, size_t count, int64_t least)
{
    for (size_t i = 1; i < count; i++)
        if (values[i] - values[i - 1] < least)
            return false;
    return true;
}

static bool keeps_pace(const hf_history *history, const hf_leak *leak, int64_t calls)
{
    size_t count = history->count;
    if (leak->entries != HF_NONE)
        return gains_each_time(leak->entry_counts, count, fewest_entries(calls));
    hf_frame frame = hf_profile_node_frame(history->tree, leak->pile);
    /* Numbers in an array, and the characters of a string, are no objects. */
    bool has_no_objects = frame.kind == HF_KIND_COLLECTION || frame.kind == HF_KIND_STRING;
    return has_no_objects && gains_each_time(leak->bytes, count, HF_MAX(calls, 100) * SLOT_BYTES);
}

hf_growth hf_find_leaks_per_call(const hf_history *history, hf_leak_options options, int64_t calls)
{
    hf_growth growth = hf_find_leaks(history, options);
    if (growth.leaks.count || calls == 0)
        return growth;
    hf_growth_clear(&growth);
    options.floor_bytes = HF_MIN(options.floor_bytes, fewest_entries(calls) * 2 * SLOT_BYTES);
    growth = hf_find_leaks(history, options);
    size_t kept = 0;
    for (size_t i = 0; i < growth.leaks.count; i++) {
        hf_leak leak = growth.leaks.items[i];
        if (keeps_pace(history, &leak, calls))
            growth.leaks.items[kept++] = leak;
        else
            hf_leak_clear(&leak);
    }
    growth.leaks.count = kept;
    return growth;
}
