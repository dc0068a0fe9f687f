/* heapflame show FILE @ID */
#include "cli/options.h"

static const hf_option options[] = {
    {"internals", HF_OPTION_FLAG, NULL, "Show the engine's own objects and edges too"},
    HF_SHOWN_PATHS_OPTION,
    {0},
};

const hf_command hf_show_command = {
    .name = "show",
    .rank = 90,
    .operands = "FILE @ID",
    .min_operands = 2,
    .max_operands = 2,
    .takes_target = true,
    .shows_values = true,
    .summary = "One object: its fields, its retainers, and who allocated it",
    .description =
        "Shows one object's fields or entries with their sizes, what refers to it, its\n"
        "dominators, and its allocation stack if one was recorded. In place of an id it\n"
        "takes any TARGET of `why`.\n"
        "\n"
        "The output includes the contents of strings.",
    .examples = "heapflame show app.heapsnapshot @40213\n"
                "heapflame show app.heapsnapshot sessions",
    .options = {options, hf_document_options, hf_input_options},
    .answer = hf_answer_show,
};
