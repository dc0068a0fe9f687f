/* heapflame FILE */
#include "cli/options.h"

const hf_command hf_overview_command = {
    .name = "overview",
    .rank = 20,
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "What is in this file? The same as `heapflame FILE`",
    .description = "Shows on one screen a snapshot's totals and the variables that hold the most,\n"
                   "or a profile's biggest allocation sites.",
    .examples = "heapflame app.heapsnapshot\n"
                "heapflame app.heapprofile.gz",
    .options = {hf_document_options, hf_metric_options, hf_input_options},
    .answer = hf_answer_overview,
};
