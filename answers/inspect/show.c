/* `show`: one object, and what surrounds it. */
#include "answers/answers.h"
#include "answers/load/session.h"
#include "answers/output.h"
#include "answers/suggest.h"
#include "base/sort.h"
#include "heapsnap/queries/describe.h"
#include "heapsnap/queries/inspect.h"
#include "heapsnap/queries/objects.h"
#include "heapsnap/retainers/path.h"
#include "heapsnap/select/target.h"
#include "heapsnap/values.h"

#include <inttypes.h>

enum { SCREENFUL = 10 };

static const hf_column object_columns[] = {
    {"id", NULL, HF_COLUMN_ID},
    {"class", NULL, HF_COLUMN_TEXT},
    {"name", NULL, HF_COLUMN_TEXT},
    {"shallow_bytes", NULL, HF_COLUMN_BYTES},
    {"retained_bytes", NULL, HF_COLUMN_BYTES},
    {"location", NULL, HF_COLUMN_TEXT},
    {"path", NULL, HF_COLUMN_TEXT},
};

static void introduce(hf_document *out, hf_shown_object object)
{
    const hf_heap *heap = object.heap;
    const hf_graph *graph = heap->graph;
    uint64_t id = hf_node_id(graph, object.node);
    int64_t shallow = (int64_t)hf_shallow(heap, object.node);
    int64_t retained = (int64_t)hf_retained(heap->dominators, object.node);
    hf_text class_name = hf_node_class(heap, object.node);
    hf_sink name = {0};
    hf_sink location = {0};
    hf_write_object_name(&name, heap, object.node);
    hf_write_graph_location(&location, &heap->files, graph, graph->location[object.node]);
    hf_path_writer writer = {.heap = heap, .internals = object.internals, .exact = true};
    hf_path path = hf_path_to(&writer, &heap->reach, hf_step_of(&heap->reach, object.node));

    hf_document_say(out, HF_PART_HEADLINE, "%.*s @%" PRIu64 " takes %s and retains %s",
                    HF_TEXT_ARGS(class_name), id, hf_bytes_text(shallow).text,
                    hf_bytes_text(retained).text);
    if (name.length && hf_node_word(graph, object.node) != HF_WORD_OBJECT &&
        !hf_text_equal(hf_sink_contents(&name), class_name))
        hf_document_say(out, HF_PART_LINE, "%s: %.*s",
                        hf_node_is_string(graph, object.node) ? "Text" : "Name",
                        HF_TEXT_ARGS(hf_text_clip(hf_sink_contents(&name), HF_CUT_STRING_UNITS)));
    if (location.length)
        hf_document_say(out, HF_PART_LINE, "Defined at: %.*s",
                        HF_TEXT_ARGS(hf_sink_contents(&location)));
    hf_document_say(out, HF_PART_LINE, "Path: %.*s", HF_TEXT_ARGS(hf_sink_contents(&path.text)));
    hf_document_fields(out, NULL, object_columns, HF_COUNT(object_columns),
                       (hf_cell[]){hf_cell_integer((int64_t)id), hf_cell_text(class_name),
                                   hf_cell_text(hf_sink_contents(&name)), hf_cell_integer(shallow),
                                   hf_cell_integer(retained),
                                   hf_cell_optional(hf_sink_contents(&location)),
                                   hf_cell_text(hf_sink_contents(&path.text))},
                       HF_UNIT_BYTES);
    hf_path_clear(&path);
    hf_path_writer_clear(&writer);
    hf_sink_free(&location);
    hf_sink_free(&name);
}

hf_status hf_answer_show(hf_answer *out, const hf_request *request, hf_error *err)
{
    hf_status status = hf_input_borrow_heap(&out->input, request, request->files.items[0], err);
    if (status != HF_OK)
        return status;
    hf_heap *heap = out->input.heap;
    hf_indexes nodes;
    status = hf_find_target(&nodes, heap, hf_text_of(request->target), err);
    if (status == HF_OK) {
        if (nodes.count > 1)
            hf_warn(request->warnings, "%s objects match; this is the largest",
                    hf_count_text((int64_t)nodes.count).text);
        hf_sort_top(&nodes, 1, hf_by_retained_size, heap);
        hf_shown_object object = {heap, nodes.items[0], request->internals,
                                  hf_row_limit(request, SCREENFUL)};
        introduce(&out->document, object);
        hf_document_table(&out->document, "fields", "Fields", hf_field_table(object));
        hf_document_table(&out->document, "entries", "Entries", hf_entry_table(object));
        hf_document_table(&out->document, "retainers", "Referred to by", hf_retainer_table(object));
        hf_document_table(&out->document, "dominators", "Every path to it goes through",
                          hf_dominator_table(object));
        hf_document_table(&out->document, "allocation_stack", "Allocated in",
                          hf_stack_table(object));
        hf_suggest_for_id(&out->document, request, "To see the other paths to it:", "why",
                          hf_node_id(heap->graph, object.node));
    }
    hf_free(nodes.items);
    return status;
}
