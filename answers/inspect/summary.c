/* `summary`: the table of classes or functions. */
#include "answers/answers.h"
#include "answers/inspect/selection.h"
#include "answers/inspect/totals.h"
#include "answers/load/session.h"
#include "answers/output.h"
#include "answers/profiles/answers.h"
#include "answers/suggest.h"
#include "heapsnap/queries/classes.h"

enum { SCREENFUL = 20 };

static const hf_column holder_columns[] = {
    {"under", NULL, HF_COLUMN_TEXT},
    {"total_bytes", NULL, HF_COLUMN_BYTES},
    {"node_count", NULL, HF_COLUMN_COUNT},
};

static void add_holders_totals(hf_document *out, const char *holder, const hf_heap *heap,
                               const hf_bits *members)
{
    int64_t bytes = 0;
    int64_t count = 0;
    for (uint32_t node = 0; node < heap->graph->node_count; node++) {
        bool is_member = hf_bits_has(members, node);
        bytes += is_member ? (int64_t)hf_shallow(heap, node) : 0;
        count += is_member;
    }
    hf_document_say(out, HF_PART_HEADLINE, "%s in %s %s under %s", hf_bytes_text(bytes).text,
                    hf_count_text(count).text, count == 1 ? "object" : "objects", holder);
    hf_document_fields(
        out, NULL, holder_columns, HF_COUNT(holder_columns),
        (hf_cell[]){hf_cell_string(holder), hf_cell_integer(bytes), hf_cell_integer(count)},
        HF_UNIT_BYTES);
}

/* The built-in classes have no place, and their objects are everywhere. */
static void suggest_first_class(hf_document *out, const hf_request *request,
                                const hf_table *classes)
{
    for (size_t i = 0; i < classes->row_count; i++) {
        const hf_cell *row = hf_table_row(classes, i);
        if (!row[hf_table_column(classes, "location")].present ||
            row[hf_table_column(classes, "count")].integer < 2)
            continue;
        hf_document_say(out, HF_PART_PARAGRAPH, "To see what keeps a class's objects alive:");
        hf_suggest(out, request, "why", request->files.items[0],
                   row[hf_table_column(classes, "name")].text);
        return;
    }
}

static hf_status describe_heap(hf_document *out, const hf_request *request, hf_heap *heap,
                               hf_error *err)
{
    if (!request->session && !request->under)
        hf_heap_condense(heap);
    hf_heap_need(heap, HF_NEED_DOMINATORS | HF_NEED_CLASSES |
                           (request->under ? HF_NEED_OWNERS : HF_NEED_CATEGORIES));
    hf_bits *members = NULL;
    hf_status status = hf_select_objects(&members, request, heap, err);
    if (status != HF_OK)
        return status;
    if (members)
        add_holders_totals(out, request->under, heap, members);
    else
        hf_add_totals(out, heap);
    hf_table *classes = hf_class_table(heap, members, hf_row_limit(request, SCREENFUL));
    hf_document_table(out, "classes", "", classes);
    suggest_first_class(out, request, classes);
    hf_free(members);
    return HF_OK;
}

hf_status hf_answer_summary(hf_answer *out, const hf_request *request, hf_error *err)
{
    hf_status status = hf_input_borrow(&out->input, request, request->files.items[0], err);
    hf_input input = out->input;
    if (input.heap) {
        status = describe_heap(&out->document, request, input.heap, err);
    } else if (input.profile && request->under) {
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                         "this is a profile, and --under is for snapshots\nTry `heapflame tree`.");
    } else if (input.profile) {
        status = hf_profile_summary(&out->document, request, input.profile, err);
    }
    return status;
}
