/* heapflame summary FILE */
#include "cli/options.h"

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
                "heapflame summary app.heapsnapshot --under sessions\n"
                "heapflame summary app.heapsnapshot -o classes.csv",
    .options = {hf_under_options, hf_document_options, hf_metric_options, hf_input_options},
    .answer = hf_answer_summary,
};
