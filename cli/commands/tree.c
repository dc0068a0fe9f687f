/* heapflame tree FILE [TARGET] */
#include "cli/options.h"

static const hf_option options[] = {
    {"depth", HF_OPTION_COUNT, "N", "List this many levels (default: 1)"},
    {"min-percent", HF_OPTION_NUMBER, "P",
     "Below the first level, leave out narrower frames (default in text: 1)"},
    {0},
};

const hf_command hf_tree_command = {
    .name = "tree",
    .rank = 65,
    .operands = "FILE [TARGET]",
    .min_operands = 1,
    .max_operands = 2,
    .takes_target = true,
    .summary = "What is inside this? The flamegraph as a table",
    .description =
        "Lists what a frame holds or calls, as `du` does for a folder. Sizes add up, since\n"
        "each object is counted once; Retained is what would be freed without a frame's\n"
        "objects. TARGET is a path such as 'app.js > cache: Map', a variable or a class.",
    .examples = "heapflame tree app.heapsnapshot --depth 3\n"
                "heapflame tree app.heapsnapshot sessions\n"
                "heapflame tree app.heapprofile handleRequest",
    .options = {options, hf_document_options, hf_metric_options, hf_view_options, hf_input_options},
    .answer = hf_answer_tree,
};
