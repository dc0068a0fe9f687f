/* heapflame show FILE @ID */
#include "answers/input.h"
#include "answers/output.h"
#include "base/sort.h"
#include "heapsnap/queries/inspect.h"
#include "heapsnap/queries/objects.h"
#include "heapsnap/retainers/path.h"
#include "heapsnap/select/target.h"
#include "heapsnap/values.h"

#include <inttypes.h>

enum { SCREENFUL = 10 };

static const hf_option options[] = {
    {"internals", HF_OPTION_FLAG, NULL, "Show the engine's own objects and edges too"},
    {0},
};

static const hf_column object_columns[] = {
    {"id", NULL, HF_COLUMN_ID},
    {"class", NULL, HF_COLUMN_TEXT},
    {"name", NULL, HF_COLUMN_TEXT},
    {"shallow_bytes", NULL, HF_COLUMN_BYTES},
    {"retained_bytes", NULL, HF_COLUMN_BYTES},
    {"location", NULL, HF_COLUMN_TEXT},
    {"path", NULL, HF_COLUMN_TEXT},
};

static void introduce(hf_document *out, hf_inspection subject)
{
    const hf_heap *heap = subject.heap;
    const hf_graph *graph = heap->graph;
    uint64_t id = hf_node_id(graph, subject.node);
    int64_t shallow = (int64_t)hf_shallow(heap, subject.node);
    int64_t retained = (int64_t)hf_retained(heap->dominators, subject.node);
    hf_text class_name = hf_node_class(heap, subject.node);
    hf_sink name = {0};
    hf_sink location = {0};
    hf_write_node_name(&name, graph, subject.node);
    hf_write_site(&location, &heap->files, graph, graph->site[subject.node]);
    hf_path_writer writer = {.heap = heap, .internals = subject.internals, .exact = true};
    hf_path path = hf_path_to(&writer, &heap->reach, hf_step_of(&heap->reach, subject.node));

    hf_document_say(out, HF_PART_HEADLINE, "%.*s @%" PRIu64 " takes %s and retains %s",
                    HF_TEXT_ARGS(class_name), id, hf_bytes_text(shallow).text,
                    hf_bytes_text(retained).text);
    if (name.length && hf_node_word(graph, subject.node) != HF_WORD_OBJECT &&
        !hf_text_equal(hf_sink_contents(&name), class_name))
        hf_document_say(out, HF_PART_LINE, "%s: %.*s",
                        hf_node_is_string(graph, subject.node) ? "Text" : "Name",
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

static hf_status run_show(hf_invocation *run, hf_error *err)
{
    hf_heap *heap = NULL;
    hf_status status = hf_input_read_heap(&heap, run, run->operands.items[0], err);
    if (status != HF_OK)
        return status;
    hf_indexes nodes;
    hf_document document = {0};
    status = hf_find_target(&nodes, heap, hf_text_of(run->operands.items[1]), err);
    if (status == HF_OK) {
        if (nodes.count > 1)
            hf_warn(&run->warnings, "%s objects match; this is the largest",
                    hf_count_text((int64_t)nodes.count).text);
        hf_sort_top(&nodes, 1, hf_by_retained_size, heap);
        hf_inspection subject = {heap, nodes.items[0], hf_arg_given(run, "internals"),
                                 hf_row_limit(run, SCREENFUL)};
        introduce(&document, subject);
        hf_document_table(&document, "fields", "Fields", hf_field_table(subject));
        hf_document_table(&document, "entries", "Entries", hf_entry_table(subject));
        hf_document_table(&document, "retainers", "Referred to by", hf_retainer_table(subject));
        hf_document_table(&document, "dominators", "Every path to it goes through",
                          hf_dominator_table(subject));
        hf_document_table(&document, "allocation_stack", "Allocated in", hf_stack_table(subject));
    }
    status = hf_answer_if_ok(status, run, &document, err);
    hf_free(nodes.items);
    hf_heap_free(heap);
    return status;
}

const hf_command hf_show_command = {
    .name = "show",
    .rank = 90,
    .operands = "FILE @ID",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "One object: its fields, its retainers, and who allocated it",
    .description =
        "Shows one object's fields or entries with their sizes, what refers to it, its\n"
        "dominators, and its allocation stack if one was recorded. In place of an id it\n"
        "takes any TARGET of `why`. The output includes the contents of strings.",
    .examples = "heapflame show app.heapsnapshot @40213\n"
                "heapflame show app.heapsnapshot sessions",
    .options = {options, hf_document_options, hf_input_options},
    .run = run_show,
};
