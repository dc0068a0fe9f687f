/* heapflame check FILE */
#include "cli/options.h"

static const hf_option options[] = {
    {"baseline", HF_OPTION_FILE, "FILE", "Compare with this baseline, snapshot or profile"},
    {"max-growth", HF_OPTION_TEXT, "AMOUNT", "Fail if the total grew by more, such as 5% or 2MB"},
    {"max-total", HF_OPTION_BYTES, "SIZE", "Fail if the total is larger than this"},
    {"budgets", HF_OPTION_FILE, "FILE", "Limits by class, holder, file, package or site, as JSON"},
    {"include-engine", HF_OPTION_FLAG, NULL, "Also count compiled code and other engine memory"},
    {"output", HF_OPTION_FILE, "FILE", "Write here, in the format that the name ends in"},
    {"format", HF_OPTION_CHOICE, "text|json|csv|markdown|junit",
     "The output's format (default: text)"},
    {"limit", HF_OPTION_COUNT, "N", "Give at most N results; 0 gives all"},
    {0},
};

const hf_command hf_check_command = {
    .name = "check",
    .rank = 130,
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Is it within its memory budget?",
    .description =
        "Applies limits to a snapshot or an allocation profile, and names the holder that\n"
        "grew. Compiled code and other engine memory are left out, and a profile's\n"
        "sampling noise is allowed for.\n"
        "\n"
        "The exit status is 0 within the budget, 1 over it, and 2 if it could not tell.",
    .examples = "heapflame check pr.heapsnapshot --baseline heap-baseline.json --max-growth 5%\n"
                "heapflame check pr.heapsnapshot --budgets heap-budgets.json -o junit.xml",
    .options = {options, hf_metric_options, hf_input_options},
    .answer = hf_answer_check,
};
