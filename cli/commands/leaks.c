/* heapflame leaks FILE... */
#include "answers/output.h"
#include "answers/profile_answers.h"
#include "answers/series.h"
#include "answers/view.h"

enum { SCREENFUL = 5 };

static const hf_option options[] = {HF_SHOW_STRINGS_OPTION, {0}};

static hf_status run_leaks(hf_invocation *run, hf_error *err)
{
    hf_names paths;
    hf_series series = {0};
    hf_document document = {0};
    hf_status status = hf_series_paths(&paths, run, err);
    if (status == HF_OK && paths.count < 2)
        status =
            hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                    "finding a leak takes at least two snapshots, and there %s\n"
                    "Take three with `heapflame record --snapshots 3 --every 30s -- node app.js`.",
                    paths.count ? "is only one" : "are none");
    if (status == HF_OK)
        status = hf_series_read(&series, run, &paths, 0, err);
    if (status == HF_OK && series.count == 0) {
        status =
            hf_profile_leaks(&document, run, (const char *const *)paths.items, paths.count, err);
    } else if (status == HF_OK) {
        hf_series_answer(&document, run, &series, HF_LAST(&paths), hf_row_limit(run, SCREENFUL));
        run->exit_status = series.growth.leaks.count ? HF_EXIT_FINDING : 0;
    }
    status = hf_answer_if_ok(status, run, &document, err);
    hf_series_clear(&series);
    hf_names_clear(&paths);
    return status;
}

const hf_command hf_leaks_command = {
    .name = "leaks",
    .rank = 50,
    .operands = "FILE... | DIR",
    .min_operands = 1,
    .max_operands = HF_ANY_NUMBER,
    .summary = "Is it leaking, and what holds the leak?",
    .description =
        "Compares snapshots of one program, oldest first, and names each holder that keeps\n"
        "growing. Three settle it; with two, growth is only a suspect. A folder is read in\n"
        "natural name order. Profiles are compared by allocation site.\n"
        "\n"
        "The exit status is 1 if anything grew, and 0 if not.",
    .examples = "heapflame leaks snapshots/\n"
                "heapflame leaks 1.heapsnapshot 2.heapsnapshot 3.heapsnapshot --ignore pageCache",
    .options = {hf_series_options, options, hf_document_options, hf_metric_options,
                hf_input_options},
    .run = run_leaks,
};
