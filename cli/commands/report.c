/* heapflame report FILE... */
#include "cli/options.h"

static const hf_option report_options[] = {
    {"output", HF_OPTION_FILE, "FILE", "Write the page here"},
    {"title", HF_OPTION_TEXT, "TEXT", "The heading (default: the file's name)"},
    {"min-percent", HF_OPTION_NUMBER, "P",
     "Keep every frame of this width or more, however large the page gets"},
    {0},
};

const hf_command hf_report_command = {
    .name = "report",
    .rank = 40,
    .operands = "FILE... | DIR",
    .min_operands = 1,
    .max_operands = HF_ANY_NUMBER,
    .summary = "Write everything as one page, to explore offline or pass on",
    .description =
        "The page has the totals, the biggest holders, the flamegraph and the tables.\n"
        "Several snapshots, oldest first, or a folder of them add the leak findings and\n"
        "the graph of what changed. Several profiles are added together.\n"
        "\n"
        "It needs no server or network, and holds no contents of strings.",
    .examples = "heapflame report app.heapsnapshot -o report.html\n"
                "heapflame report snapshots/ -o leak.html --embed-source\n"
                "heapflame report app.heapprofile --source-url 'vscode://file{path}:{line}'",
    .options = {report_options, hf_page_options, hf_series_options, hf_metric_options,
                hf_input_options},
    .answer = hf_answer_report,
};
