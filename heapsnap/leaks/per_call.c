#include "heapsnap/leaks/per_call.h"

#include "js/outline.h"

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

/*
 * Node and browsers keep a timing of each fetch, slow frame or paint, up to 250 of a kind, which
 * slow work does not reach in time. Only marks and measures have no limit.
 */
static bool is_bounded_timing(const hf_history *history, const hf_leak *leak)
{
    enum { LARGEST_BUFFER = 250 };
    if (leak->entries == HF_NONE || leak->entry_counts[history->count - 1] > LARGEST_BUFFER)
        return false;
    hf_frame entry = hf_profile_node_frame(history->tree, leak->entries);
    hf_frame holder = hf_profile_node_frame(history->tree, leak->pile);
    return (entry.origin == HF_ORIGIN_NODE || entry.origin == HF_ORIGIN_BROWSER) &&
           (hf_text_is(holder.class_name, "Performance") ||
            hf_text_starts(entry.class_name, "Performance")) &&
           !hf_is_listed(entry.class_name,
                         " PerformanceMark PerformanceMeasure PerformanceObserver ");
}

/* With `calls`, only those that keep pace with them. */
static hf_growth find_unbounded(const hf_history *history, hf_leak_options options, int64_t calls)
{
    hf_growth growth = hf_find_leaks(history, options);
    size_t kept = 0;
    for (size_t i = 0; i < growth.leaks.count; i++) {
        hf_leak leak = growth.leaks.items[i];
        if (!is_bounded_timing(history, &leak) && (!calls || keeps_pace(history, &leak, calls)))
            growth.leaks.items[kept++] = leak;
        else
            hf_leak_clear(&leak);
    }
    growth.leaks.count = kept;
    return growth;
}

hf_growth hf_find_leaks_per_call(const hf_history *history, hf_leak_options options, int64_t calls)
{
    if (calls == 0)
        return hf_find_leaks(history, options);
    hf_growth growth = find_unbounded(history, options, 0);
    if (growth.leaks.count)
        return growth;
    hf_growth_clear(&growth);
    options.floor_bytes = HF_MIN(options.floor_bytes, fewest_entries(calls) * 2 * SLOT_BYTES);
    /* Whatever else was freed meanwhile, an entry a call is worth another interval. */
    options.keeps_moves = history->count == 2;
    return find_unbounded(history, options, calls);
}
