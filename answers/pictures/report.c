/* `report`: everything as one page. */
#include "answers/pictures/report.h"
#include "answers/answers.h"
#include "answers/load/session.h"
#include "answers/pictures/drawing.h"
#include "answers/pictures/report_sampled.h"
#include "answers/profiles/answers.h"

static hf_status report_on_one(hf_page *page, const hf_request *request, const char *path,
                               hf_error *err)
{
    hf_input input;
    hf_status status = hf_input_borrow(&input, request, path, err);
    if (input.heap) {
        page->snapshot = path;
        status = hf_report_heap(page, request, input.heap, err);
    } else if (input.profile) {
        hf_profile *profile = hf_input_take_profile(&input);
        status = hf_choose_metric(&profile->default_metric, request, profile, err);
        if (status == HF_OK)
            hf_report_profile(page, request, profile);
        hf_profile_free(profile);
    }
    hf_input_clear(&input);
    return status;
}

static hf_status report_on_polls(hf_page *page, const hf_request *request, const hf_names *paths,
                                 hf_error *err)
{
    hf_sampled sampled;
    hf_status status = hf_sampled_read(&sampled, request, paths, 0, err);
    if (status == HF_OK)
        hf_report_sampled(page, request, &sampled);
    hf_sampled_clear(&sampled);
    return status;
}

static hf_status report_on_several(hf_page *page, const hf_request *request, const hf_names *paths,
                                   hf_error *err)
{
    if (hf_is_poll_file(paths->items[0]))
        return report_on_polls(page, request, paths, err);
    hf_judgement judgement;
    hf_profile *sum = NULL;
    hf_status status = hf_series_read(&judgement, request, paths, HF_REPORT_NEEDS, err);
    if (status == HF_OK && judgement.series.count) {
        status = hf_report_series(page, request, &judgement, err);
    } else if (status == HF_OK && !judgement.survey.has_profiles) { /* copies of one snapshot */
        status = report_on_one(page, request, paths->items[0], err);
    } else if (status == HF_OK) {
        status = hf_add_views(&sum, request, paths->items, paths->count, err);
        if (status == HF_OK)
            hf_report_profile(page, request, sum);
    }
    hf_profile_free(sum);
    hf_judgement_clear(&judgement);
    return status;
}

hf_status hf_answer_report(hf_answer *out, const hf_request *request, hf_error *err)
{
    out->is_written = true;
    hf_page page = {0};
    hf_names paths = {0};
    hf_status status = hf_check_page_options(request, err);
    if (status == HF_OK)
        status = hf_series_paths(&paths, request, err);
    if (status == HF_OK && paths.count == 0)
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                         "%s holds no snapshot or profile\nName the files, or their folder.",
                         request->files.items[0]);
    if (status == HF_OK)
        status = paths.count == 1 ? report_on_one(&page, request, paths.items[0], err)
                                  : report_on_several(&page, request, &paths, err);
    if (status == HF_OK)
        status = hf_page_write(&page, request, err);
    hf_page_clear(&page);
    hf_names_clear(&paths);
    return status;
}
