/* `leaks`: the verdict on a series. */
#include "answers/answers.h"
#include "answers/load/view.h"
#include "answers/output.h"
#include "answers/profiles/answers.h"
#include "answers/series/compare.h"
#include "answers/series/pacing.h"
#include "answers/series/sampled.h"
#include "answers/series/series.h"
#include "answers/series/tracing.h"

enum { SCREENFUL = 5 };

#define NOT_COMPARED "nothing was compared, since --compare needs snapshots"
#define HOW_TO_TAKE "Take three with `heapflame record --snapshots 3 --every 30s -- node app.js`."

static hf_status judge_polls(hf_answer *out, const hf_request *request, const hf_names *paths,
                             hf_error *err)
{
    if (request->series.earlier)
        hf_warn(request->warnings, NOT_COMPARED);
    hf_sampled sampled;
    hf_status status = hf_sampled_read(&sampled, request, paths, 0, err);
    if (status == HF_OK) {
        hf_sampled_answer(&out->document, request, &sampled, hf_row_limit(request, SCREENFUL));
        out->is_finding = sampled.items[0].survivors.verdict != HF_SERIES_CLEAN;
    }
    hf_sampled_clear(&sampled);
    return status;
}

static hf_status judge(hf_answer *out, const hf_request *request, const hf_names *paths,
                       hf_error *err)
{
    hf_judgement judgement;
    hf_status status = hf_series_read(&judgement, request, paths, 0, err);
    if (status == HF_OK && judgement.survey.has_profiles) {
        if (request->series.earlier)
            hf_warn(request->warnings, NOT_COMPARED);
        status = hf_profile_leaks(out, request, paths->items, paths->count, err);
    } else if (status == HF_OK && judgement.series.count) {
        hf_series_answer(&out->document, request, &judgement, judgement.series.count,
                         hf_row_limit(request, SCREENFUL));
        out->is_finding = hf_series_verdict_of(&judgement.series.items[0]) != HF_SERIES_CLEAN;
        if (request->series.lists_probes)
            hf_document_table(&out->document, "probes", "To trace",
                              hf_probe_table(&judgement.series.items[0]));
        status = hf_add_comparison(&out->document, request, &judgement, err);
        if (status == HF_OK && request->series.pacing)
            status = hf_add_pacing(&out->document, &judgement.series.items[0],
                                   request->series.pacing, err);
    } else if (status == HF_OK) {
        status = hf_fail(
            err, HF_USAGE, HF_NO_OFFSET,
            "these files are all the same snapshot, which cannot show growth\n" HOW_TO_TAKE);
    }
    hf_judgement_clear(&judgement);
    return status;
}

hf_status hf_answer_leaks(hf_answer *out, const hf_request *request, hf_error *err)
{
    hf_names paths;
    hf_status status = hf_series_paths(&paths, request, err);
    if (status == HF_OK && paths.count < 2)
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                         "finding a leak takes at least two snapshots, and there %s\n" HOW_TO_TAKE,
                         paths.count ? "is only one" : "are none");
    hf_request recalled = *request;
    if (status == HF_OK)
        status = hf_recall_run(&recalled, err);
    if (status == HF_OK)
        status =
            (hf_is_poll_file(paths.items[0]) ? judge_polls : judge)(out, &recalled, &paths, err);
    hf_names_clear(&paths);
    return status;
}
