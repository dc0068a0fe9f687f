/* The heap profiles of gperftools (tcmalloc), and Go's text form of them. */
#include "alloc/import/formats.h"
#include "alloc/import/malloc_dump.h"

bool hf_gperftools_sniff(hf_text head)
{
    return hf_head_has_line(head, "heap profile:");
}

/* `kind` is "heapprofile" or "growth", which are exact, or like "heap_v2/524288". */
static bool read_kind(hf_malloc_dump *dump, hf_text kind)
{
    hf_text name = hf_text_split(&kind, '/');
    int64_t interval = 0;
    if (kind.length && !hf_parse_count(&interval, kind))
        return false;
    /* Go writes twice its interval. */
    dump->interval = (double)interval / (hf_text_is(name, "heap") ? 2 : 1);
    if (dump->has_header)
        hf_lines_fail(&dump->lines, HF_MALFORMED,
                      "a second heap profile starts here\nKeep each in a file of its own.");
    dump->has_header = true;
    return true;
}

static bool read_line(void *context, hf_malloc_dump *dump, hf_text line)
{
    (void)context;
    bool is_header = hf_text_consume(&line, "heap profile:");
    hf_malloc_counts counts;
    if (!hf_take_malloc_counts(&counts, &line) || !hf_text_is(hf_take_word(&line), "@"))
        return false;
    if (is_header)
        return read_kind(dump, hf_text_trim(line));
    uint32_t node = dump->has_header ? hf_malloc_dump_stack(dump, line) : HF_NONE;
    if (node != HF_NONE)
        hf_malloc_dump_add(dump, node, counts);
    return node != HF_NONE;
}

hf_status hf_gperftools_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                             hf_error *err)
{
    return hf_malloc_dump_read(profile, in, options, read_line, NULL, err);
}
