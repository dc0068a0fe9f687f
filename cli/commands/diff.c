/* heapflame diff OLD NEW */
#include "cli/options.h"

static const hf_option options[] = {HF_SHOW_STRINGS_OPTION, {0}};

const hf_command hf_diff_command = {
    .name = "diff",
    .rank = 110,
    .operands = "OLD NEW",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "What changed, by holder and by class, or by site",
    .description =
        "Compares two snapshots by holder and by class, or two profiles by site. Within\n"
        "one process, the classes are those of Chrome DevTools' Comparison, which does\n"
        "not count an object that only grew.\n"
        "\n"
        "For a picture, use `flame NEW --base OLD`.",
    .examples = "heapflame diff before.heapsnapshot after.heapsnapshot",
    .options = {hf_document_options, options, hf_metric_options, hf_input_options},
    .answer = hf_answer_diff,
};
