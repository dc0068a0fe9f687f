/* `baseline`: the small file that `check` compares with. */
#include "gate/baseline.h"
#include "answers/answers.h"
#include "answers/gate/load.h"
#include "answers/output.h"
#include "answers/profiles/answers.h"
#include "answers/series/series.h"
#include "gate/merge.h"

static hf_status add_run(hf_tally *tally, const hf_request *request, const hf_names *paths,
                         size_t index, hf_error *err)
{
    hf_tally *next = NULL;
    hf_status status = hf_load_recording(&next, request, paths->items[index], err);
    if (status == HF_OK)
        status =
            hf_check_comparable(request, tally, paths->items[0], next, paths->items[index], err);
    if (status == HF_OK)
        hf_tally_add_run(tally, next);
    hf_tally_free(next);
    return status;
}

static void warn_of_wide_band(const hf_request *request, const hf_tally *tally)
{
    hf_band total = tally->items.items[HF_ROOT].bytes;
    if (!tally->is_profile && total.high - total.low > total.high / 5)
        hf_warn(request->warnings,
                "the runs range from %s to %s, and `check` will allow that much as noise: "
                "use runs of one build, each taken at the same point of its work",
                hf_bytes_text(total.low).text, hf_bytes_text(total.high).text);
}

static void write_baseline(hf_sink *sink, const void *tally)
{
    hf_baseline_write(sink, tally);
}

hf_status hf_answer_baseline(hf_answer *out, const hf_request *request, hf_error *err)
{
    out->is_written = true;
    hf_names paths;
    hf_tally *tally = NULL;
    hf_status status = hf_series_paths(&paths, request, err);
    if (status == HF_OK && paths.count == 0)
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s has no snapshot or profile in it",
                         request->files.items[0]);
    if (status == HF_OK)
        status = hf_load_recording(&tally, request, paths.items[0], err);
    for (size_t i = 1; status == HF_OK && i < paths.count; i++)
        status = add_run(tally, request, &paths, i, err);
    if (status == HF_OK) {
        warn_of_wide_band(request, tally);
        status = hf_write_output(request, request->output.path, write_baseline, tally, err);
    }
    hf_tally_free(tally);
    hf_names_clear(&paths);
    return status;
}
