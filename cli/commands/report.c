/* heapflame report FILE... */
#include "cli/report.h"
#include "cli/drawing.h"
#include "cli/input.h"
#include "cli/profile_answers.h"

static const hf_option report_options[] = {
    {"output", HF_OPTION_FILE, "FILE", "Write the page here"},
    {"title", HF_OPTION_TEXT, "TEXT", "The heading (default: the file's name)"},
    {"min-percent", HF_OPTION_NUMBER, "P", "Keep frames this wide, however large the page gets"},
    {0},
};

static hf_status run_report(hf_invocation *run, hf_error *err)
{
    hf_profile *sum = NULL;
    hf_status status = hf_check_page_options(run, err);
    if (status == HF_OK)
        status = hf_add_views(&sum, run, run->operands.items, run->operands.count, err);
    hf_page page = {0};
    if (status == HF_OK)
        hf_report_profile(&page, run, sum);
    hf_profile_free(sum);
    return status == HF_OK ? hf_page_write(&page, run, err) : status;
}

const hf_command hf_report_command = {
    .name = "report",
    .rank = 40,
    .operands = "FILE...",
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
    .options = {report_options, hf_metric_options, hf_page_options, hf_input_options},
    .run = run_report,
};
