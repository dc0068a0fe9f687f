/* heapflame summary FILE */
#include "answers/input.h"
#include "answers/output.h"
#include "answers/profile_answers.h"
#include "answers/totals.h"
#include "heapsnap/queries/classes.h"

enum { SCREENFUL = 20 };

static hf_status run_summary(hf_invocation *run, hf_error *err)
{
    hf_input input;
    hf_status status = hf_input_read(&input, run, run->operands.items[0], err);
    hf_document document = {0};
    if (input.heap) {
        hf_heap_need(input.heap, HF_NEED_DOMINATORS | HF_NEED_CLASSES | HF_NEED_CATEGORIES);
        hf_add_totals(&document, input.heap);
        hf_document_table(&document, "classes", "",
                          hf_class_table(input.heap, hf_row_limit(run, SCREENFUL)));
    } else if (input.profile) {
        status = hf_profile_summary(&document, run, input.profile, err);
    }
    status = hf_answer_if_ok(status, run, &document, err);
    hf_input_clear(&input);
    return status;
}

const hf_command hf_summary_command = {
    .name = "summary",
    .rank = 70,
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Totals, and the table of classes or functions",
    .description =
        "For a snapshot, lists each class with the figures of Chrome DevTools' Summary.\n"
        "Shallow is the objects' own size. Retained is what would be freed without\n"
        "them; those sizes overlap, and do not add up to the total.\n"
        "For a profile, lists each function with its own weight and its callees'.",
    .examples = "heapflame summary app.heapsnapshot\n"
                "heapflame summary app.heapsnapshot -o classes.csv",
    .options = {hf_document_options, hf_metric_options, hf_input_options},
    .run = run_summary,
};
