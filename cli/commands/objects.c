/* heapflame objects FILE */
#include "heapsnap/queries/objects.h"
#include "answers/input.h"
#include "answers/output.h"
#include "answers/suggest.h"

enum { SCREENFUL = 20 };

static const hf_option options[] = {
    {"class", HF_OPTION_TEXT, "NAME", "Only objects of this class, as `summary` names it"},
    {"name", HF_OPTION_REGEX, "REGEX", "Only objects whose name or text matches"},
    {"detached", HF_OPTION_FLAG, NULL, "Only DOM nodes that are out of their document"},
    {0},
};

static hf_status run_objects(hf_invocation *run, hf_error *err)
{
    const char *path = run->operands.items[0];
    hf_heap *heap = NULL;
    hf_status status = hf_input_read_heap(&heap, run, path, err);
    if (status != HF_OK)
        return status;
    hf_pattern *name = hf_arg_pattern(run, "name");
    hf_object_filter filter = {hf_arg_text(run, "class"), name, hf_arg_given(run, "detached")};
    hf_table *objects = hf_object_table(heap, filter, hf_row_limit(run, SCREENFUL));

    hf_document document = {0};
    hf_document_table(&document, "objects", "", objects);
    if (objects->row_count == 0) {
        hf_document_say(&document, HF_PART_PARAGRAPH, "No object matches.");
    } else if (filter.detached) {
        hf_document_say(&document, HF_PART_PARAGRAPH, "To see the JavaScript that holds them:");
        hf_suggest(&document, run, "why", path, hf_text_of("Detached"));
    }
    status = hf_answer(run, &document, err);
    hf_pattern_free(name);
    hf_heap_free(heap);
    return status;
}

const hf_command hf_objects_command = {
    .name = "objects",
    .rank = 80,
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Single objects, by retained size",
    .description = "Lists a snapshot's objects, with the same ids, sizes and distances as Chrome\n"
                   "DevTools. The output includes the contents of strings.",
    .examples = "heapflame objects app.heapsnapshot --class Session\n"
                "heapflame objects page.heapsnapshot --detached",
    .options = {options, hf_document_options, hf_input_options},
    .run = run_objects,
};
