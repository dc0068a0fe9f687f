/* heapflame report FILE... */
#include "answers/report.h"
#include "answers/drawing.h"
#include "answers/profile_answers.h"

static const hf_option report_options[] = {
    {"output", HF_OPTION_FILE, "FILE", "Write the page here"},
    {"title", HF_OPTION_TEXT, "TEXT", "The heading (default: the file's name)"},
    {"min-percent", HF_OPTION_NUMBER, "P", "Keep frames this wide, however large the page gets"},
    {0},
};

static hf_status report_on_one(hf_page *page, hf_invocation *run, const char *path, hf_error *err)
{
    hf_input input;
    hf_status status = hf_input_read(&input, run, path, err);
    if (input.heap) {
        page->snapshot = path;
        status = hf_report_heap(page, run, input.heap, err);
    } else if (input.profile) {
        status = hf_choose_metric(&input.profile->default_metric, run, input.profile, err);
        if (status == HF_OK)
            hf_report_profile(page, run, input.profile);
    }
    hf_input_clear(&input);
    return status;
}

static hf_status report_on_several(hf_page *page, hf_invocation *run, const hf_names *paths,
                                   hf_error *err)
{
    hf_series series;
    hf_profile *sum = NULL;
    hf_status status = hf_series_read(&series, run, paths, HF_REPORT_NEEDS, err);
    if (status == HF_OK && series.count) {
        page->snapshot = HF_LAST(paths);
        status = hf_report_series(page, run, &series, paths, err);
    } else if (status == HF_OK) {
        status = hf_add_views(&sum, run, (const char *const *)paths->items, paths->count, err);
        if (status == HF_OK)
            hf_report_profile(page, run, sum);
    }
    hf_profile_free(sum);
    hf_series_clear(&series);
    return status;
}

static hf_status run_report(hf_invocation *run, hf_error *err)
{
    hf_page page = {0};
    hf_names paths = {0};
    hf_status status = hf_check_page_options(run, err);
    if (status == HF_OK)
        status = hf_series_paths(&paths, run, err);
    if (status == HF_OK && paths.count == 0)
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                         "%s holds no snapshot or profile\nName the files, or their folder.",
                         run->operands.items[0]);
    if (status == HF_OK)
        status = paths.count == 1 ? report_on_one(&page, run, paths.items[0], err)
                                  : report_on_several(&page, run, &paths, err);
    if (status == HF_OK)
        status = hf_page_write(&page, run, err);
    hf_page_clear(&page);
    hf_names_clear(&paths);
    return status;
}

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
    .run = run_report,
};
