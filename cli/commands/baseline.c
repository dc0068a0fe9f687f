/* heapflame baseline FILE... */
#include "cli/options.h"

static const hf_option options[] = {
    {"output", HF_OPTION_FILE, "FILE", "Write here (default: standard output)"},
    {0},
};

const hf_command hf_baseline_command = {
    .name = "baseline",
    .rank = 120,
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = HF_ANY_NUMBER,
    .summary = "Write a small file to commit, for `check` to compare with",
    .description =
        "Records the sizes of a snapshot's holders, files, packages and classes, or of a\n"
        "profile's allocation sites. It holds no ids, string contents or absolute paths.\n"
        "Give it several runs of one build, and it also records how much they differ.",
    .examples = "heapflame baseline main.heapsnapshot -o heap-baseline.json\n"
                "heapflame baseline run-*.heapsnapshot -o heap-baseline.json",
    .options = {options, hf_metric_options, hf_input_options},
    .answer = hf_answer_baseline,
};
