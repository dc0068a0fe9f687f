#include "answers/inspect/suspects.h"

#include "answers/suggest.h"
#include "heapsnap/queries/suspects.h"

static void say_suspect(hf_document *out, const hf_table *table, size_t row, uint64_t heap_bytes)
{
    int64_t bytes = hf_table_cell(table, row, "bytes").integer;
    hf_cell contents = hf_table_cell(table, row, "contents");
    hf_cell location = hf_table_cell(table, row, "location");
    hf_document_say(out, HF_PART_LINE, "%zu. %.*s", row + 1,
                    HF_TEXT_ARGS(hf_table_cell(table, row, "path").text));
    hf_document_say(out, HF_PART_DETAIL, "%s, %.0f%% of the heap%s%.*s", hf_bytes_text(bytes).text,
                    100.0 * (double)bytes / (double)heap_bytes, contents.text.length ? ", in " : "",
                    HF_TEXT_ARGS(contents.text));
    if (hf_table_cell(table, row, "is_shared").integer)
        hf_document_say(
            out, HF_PART_DETAIL,
            "other holders keep the same objects, so emptying this one alone frees little");
    if (location.text.length)
        hf_document_say(out, HF_PART_DETAIL, "your code nearest to it: %.*s",
                        HF_TEXT_ARGS(location.text));
}

void hf_add_suspects(hf_document *out, const hf_request *request, const hf_heap *heap,
                     const char *path)
{
    hf_table *table = hf_suspect_table(heap);
    out->row = 1;
    if (table->row_count)
        hf_document_say(out, HF_PART_HEADLINE,
                        "Where memory piles up (one snapshot cannot tell whether it should)");
    for (size_t row = 0; row < table->row_count; row++) {
        out->row = row + 1;
        say_suspect(out, table, row, heap->graph->total_bytes);
        hf_suggest(out, request, "why", path, hf_table_cell(table, row, "target").text);
    }
    out->row = 0;
    hf_document_table(out, "suspects", NULL, table);
}
