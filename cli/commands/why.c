/* heapflame why FILE TARGET */
#include "cli/options.h"

static const hf_option options[] = {
    {"avoid", HF_OPTION_REGEX, "REGEX",
     "Show what would still hold it if the matching variables were cleared"},
    {"internals", HF_OPTION_FLAG, NULL, "Show the engine's own objects and edges too"},
    HF_SHOW_STRINGS_OPTION,
    {0},
};

const hf_command hf_why_command = {
    .name = "why",
    .rank = 60,
    .operands = "FILE TARGET",
    .min_operands = 2,
    .max_operands = 2,
    .takes_target = true,
    .summary = "What keeps it alive?",
    .description =
        "Shows the references from a file or a root down to TARGET: an @id, a class, a\n"
        "variable, a property, a function, any path that heapflame has printed, or\n"
        "`Detached` for detached DOM. Many objects are grouped by path. One object gets\n"
        "its shortest path and then the others, since cutting one of two frees nothing.",
    .examples = "heapflame why app.heapsnapshot Session\n"
                "heapflame why app.heapsnapshot @40213\n"
                "heapflame why app.heapsnapshot Session --avoid '^sessions$'",
    .options = {options, hf_document_options, hf_input_options},
    .answer = hf_answer_why,
};
