/* The heap profiles of jemalloc. */
#include "alloc/import/formats.h"
#include "alloc/import/malloc_dump.h"

bool hf_jemalloc_sniff(hf_text head)
{
    return hf_head_has_line(head, "heap_v2/");
}

/*
 * "@ ADDRESSES" is followed by "t*: COUNTS", and then by the same for each thread. The counts
 * before the first stack are a summary. `context` is the node that waits for its counts.
 */
static bool read_line(void *context, hf_malloc_dump *dump, hf_text line)
{
    uint32_t *node = context;
    int64_t interval = 0;
    if (hf_text_consume(&line, "heap_v2/")) {
        dump->has_header = hf_parse_count(&interval, line);
        dump->interval = (double)interval;
        return dump->has_header;
    }
    if (hf_text_consume(&line, "@")) {
        *node = hf_malloc_dump_stack(dump, line);
        return *node != HF_NONE;
    }
    hf_text thread = hf_text_split(&line, ':');
    hf_malloc_counts counts;
    if (!hf_text_starts(thread, "t") || !hf_take_malloc_counts(&counts, &line))
        return false;
    if (hf_text_is(thread, "t*") && *node != HF_NONE) {
        hf_malloc_dump_add(dump, *node, counts);
        *node = HF_NONE;
    }
    return true;
}

hf_status hf_jemalloc_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                           hf_error *err)
{
    uint32_t node = HF_NONE;
    return hf_malloc_dump_read(profile, in, options, read_line, &node, err);
}
