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

/* `first` is the first operand, already read. */
static hf_status report_profiles(hf_page *page, hf_invocation *run, hf_profile *first,
                                 hf_error *err)
{
    hf_status status = hf_choose_metric(&first->default_metric, run, first, err);
    if (status == HF_OK)
        status = hf_add_views(&first, run, run->operands.items + 1, run->operands.count - 1, err);
    if (status == HF_OK)
        hf_report_profile(page, run, first);
    return status;
}

static hf_status run_report(hf_invocation *run, hf_error *err)
{
    hf_page page = {0};
    hf_input input = {0};
    hf_status status = hf_check_page_options(run, err);
    if (status == HF_OK)
        status = hf_input_read(&input, run, run->operands.items[0], err);
    if (input.profile) {
        status = report_profiles(&page, run, input.profile, err);
    } else if (input.heap && run->operands.count > 1) {
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET, "give one snapshot");
    } else if (input.heap) {
        page.snapshot = run->operands.items[0];
        status = hf_report_heap(&page, run, input.heap, err);
    }
    hf_input_clear(&input);
    if (status == HF_OK)
        status = hf_page_write(&page, run, err);
    hf_page_clear(&page);
    return status;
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
