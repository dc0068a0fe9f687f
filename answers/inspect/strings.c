/* `strings`: duplicates, and slices of large strings. */
#include "heapsnap/queries/strings.h"
#include "answers/answers.h"
#include "answers/load/session.h"
#include "answers/output.h"
#include "answers/suggest.h"

enum { SCREENFUL = 10 };

static bool has_unproven_row(const hf_table *table)
{
    for (size_t i = 0; i < table->row_count; i++) {
        const hf_cell *row = hf_table_row(table, i);
        if (!row[hf_table_column(table, "proven")].integer &&
            row[hf_table_column(table, "count")].integer > 1)
            return true;
    }
    return false;
}

hf_status hf_answer_strings(hf_answer *out, const hf_request *request, hf_error *err)
{
    if (request->match.pattern && request->reading.hides_values) /* it would spell them out */
        return hf_fail(
            err, HF_USAGE, HF_NO_OFFSET,
            "strings are hidden, so they cannot be searched\nThe user can start the server with --show-strings.");
    hf_status status = hf_input_borrow_heap(&out->input, request, request->files.items[0], err);
    if (status != HF_OK)
        return status;
    hf_heap *heap = out->input.heap;
    const hf_pattern *match = request->match.pattern;
    hf_string_report duplicates =
        hf_duplicate_strings(heap, match, hf_row_limit(request, SCREENFUL));
    hf_string_report pinned = hf_pinned_strings(heap, match, hf_row_limit(request, SCREENFUL));

    bool is_unproven = has_unproven_row(duplicates.table);
    const char *waste = is_unproven ? "Duplicate strings may waste" : "Duplicate strings waste";
    hf_document_say(&out->document, HF_PART_HEADLINE, "%s %s",
                    match ? "Strings that match take" : waste,
                    hf_bytes_text(duplicates.bytes).text);
    hf_document_table(&out->document, "strings", "", duplicates.table);
    if (is_unproven)
        hf_document_say(
            &out->document, HF_PART_LINE,
            "Unproven: V8 saves only the start of a long string, so these may differ at their ends.");
    if (pinned.bytes)
        hf_document_say(&out->document, HF_PART_HEADLINE, "Slices keep %s of larger strings alive",
                        hf_bytes_text(pinned.bytes).text);
    hf_document_table(&out->document, "slices", "", pinned.table);
    const hf_table *worst = pinned.bytes > duplicates.bytes ? pinned.table : duplicates.table;
    if (worst->row_count)
        hf_suggest_for_id(&out->document, request, "To see what keeps one of them alive:", "why",
                          (uint64_t)hf_table_cell(worst, 0, "id").integer);
    return status;
}
