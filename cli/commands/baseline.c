/* heapflame baseline FILE... */
#include "gate/baseline.h"
#include "answers/gate/load.h"
#include "answers/output.h"
#include "answers/profile_answers.h"
#include "answers/series.h"
#include "gate/merge.h"

static const hf_option options[] = {
    {"output", HF_OPTION_FILE, "FILE", "Write here (default: standard output)"},
    {0},
};

static hf_status add_run(hf_tally *tally, hf_invocation *run, const hf_names *paths, size_t index,
                         hf_error *err)
{
    hf_tally *next = NULL;
    hf_status status = hf_load_recording(&next, run, paths->items[index], err);
    if (status == HF_OK)
        status = hf_check_comparable(run, tally, paths->items[0], next, paths->items[index], err);
    if (status == HF_OK)
        hf_tally_add_run(tally, next);
    hf_tally_free(next);
    return status;
}

static void warn_of_wide_band(hf_invocation *run, const hf_tally *tally)
{
    hf_band total = tally->items.items[HF_ROOT].bytes;
    if (!tally->is_profile && total.high - total.low > total.high / 5)
        hf_warn(&run->warnings,
                "the runs range from %s to %s, and `check` will take that for noise: give it "
                "runs of one build, each taken at the same point",
                hf_bytes_text(total.low).text, hf_bytes_text(total.high).text);
}

static void write_baseline(hf_sink *sink, const void *tally)
{
    hf_baseline_write(sink, tally);
}

static hf_status run_baseline(hf_invocation *run, hf_error *err)
{
    hf_names paths;
    hf_tally *tally = NULL;
    hf_status status = hf_series_paths(&paths, run, err);
    if (status == HF_OK && paths.count == 0)
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s has no snapshot or profile in it",
                         run->operands.items[0]);
    if (status == HF_OK)
        status = hf_load_recording(&tally, run, paths.items[0], err);
    for (size_t i = 1; status == HF_OK && i < paths.count; i++)
        status = add_run(tally, run, &paths, i, err);
    if (status == HF_OK) {
        warn_of_wide_band(run, tally);
        status = hf_write_output(hf_arg_text(run, "output"), write_baseline, tally, err);
    }
    hf_tally_free(tally);
    hf_names_clear(&paths);
    return status;
}

const hf_command hf_baseline_command = {
    .name = "baseline",
    .rank = 120,
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = HF_ANY_NUMBER,
    .summary = "Write a small file to commit, for `check` to compare with",
    .description =
        "Records the sizes of a snapshot's holders, files, packages and classes, or of a\n"
        "profile's allocation sites. It holds no ids, string contents or absolute paths.\n"
        "Several runs of one build teach it how much they vary.",
    .examples = "heapflame baseline main.heapsnapshot -o heap-baseline.json\n"
                "heapflame baseline run-*.heapsnapshot -o heap-baseline.json",
    .options = {options, hf_metric_options, hf_input_options},
    .run = run_baseline,
};
