/* heapflame leaks FILE... */
#include "cli/options.h"

static const hf_option options[] = {
    HF_COMPARE_OPTION,
    HF_SHOW_STRINGS_OPTION,
    {"probes", HF_OPTION_FLAG, NULL, "Also list what to trace in the running program"},
    {"pacing", HF_OPTION_TEXT, "TIMES",
     "Used by expectNoLeak: say in JSON whether to take more snapshots"},
    {0},
};

const hf_command hf_leaks_command = {
    .name = "leaks",
    .rank = 50,
    .operands = "FILE... | DIR",
    .min_operands = 1,
    .max_operands = HF_ANY_NUMBER,
    .summary = "Is it leaking, and what holds the leak?",
    .description =
        "Compares snapshots of one program, and names each holder that keeps growing.\n"
        "A leak takes three snapshots to show; with two, growth is only a suspect.\n"
        "heapflame works out their order, and which process each is from. It compares\n"
        "profiles by the function that allocates.\n"
        "\n"
        "The exit status is 1 for a leak or a suspect, 0 for neither, and 2 if the files\n"
        "cannot tell.",
    .examples = "heapflame leaks snapshots/\n"
                "heapflame leaks 1.heapsnapshot 2.heapsnapshot 3.heapsnapshot --ignore pageCache",
    .options = {hf_series_options, options, hf_document_options, hf_metric_options,
                hf_input_options},
    .answer = hf_answer_leaks,
};
