#include "live/diagnose.h"

#include "answers/series/compare.h"
#include "base/phase.h"
#include "heapsnap/tracing/catches.h"
#include "live/outside/examine.h"
#include "live/pacing/suite.h"
#include "live/page/chromium.h"
#include "live/sampling/until_sure.h"
#include "record/captures/capture.h"
#include "record/program/tracing.h"
#include "record/results/browser.h"
#include "record/results/present.h"

#include <stdio.h>

#define FOLDER_NAME "heapflame-diagnosis"

static const double least_tracing_seconds = 2;
static const double usual_tracing_seconds = 10;

typedef struct {
    const hf_diagnosis *diagnosis;
    hf_request request; /* the user's, with what we learn; it owns its map folders and its links */
    hf_recorder recorder;
    hf_observation observation;
    hf_sink trace;
    hf_sampler sampler;
    hf_chromium browser;
    hf_page page;
    bool has_page_maps; /* in the last of the map folders */
} diagnosing;

/* Keeping */

static hf_status keep(hf_kept *out, const char *folder, diagnosing *d, hf_error *err)
{
    *out =
        (hf_kept){hf_format("%s/heap", folder), d->observation.assessment.thread, .is_quiet = true};
    hf_status status = hf_folder_hide_from_git(folder, err);
    if (status == HF_OK)
        status = hf_keep_recordings(out, &d->recorder.family, err);
    if (status == HF_OK && hf_sampler_worst(&d->sampler))
        status = hf_sampler_save(&out->series, &d->sampler, folder, err);
    if (status == HF_OK && d->trace.length)
        status = hf_write_private_file_in(folder, HF_TRACE_FILE, hf_sink_contents(&d->trace), err);
    if (status != HF_OK || !d->has_page_maps)
        return status;
    char **staged = &HF_LAST(&d->request.reading.map_folders);
    char *kept = hf_format("%s/source-maps", folder);
    status = rename(*staged, kept) == 0 ? HF_OK : hf_fail_on_file(err, "write", kept);
    hf_free(*staged);
    *staged = kept;
    return status;
}

static bool has_snapshots(const hf_process_family *family)
{
    hf_staged_list files = hf_staging_list(family->staging);
    bool has_any = files.count > 0;
    hf_staged_list_clear(&files);
    return has_any;
}

/* Diagnosing */

static void trace_if_wanted(hf_sink *out, hf_observation *observation,
                            const hf_diagnosis *diagnosis)
{
    const hf_assessment *found = &observation->assessment;
    const hf_pacer *pacer = &observation->pacer;
    /* The debugger would pause a test. */
    if (hf_count_test_files(&observation->recorder->family))
        return;
    if (!found->probes.length || observation->end == HF_PACE_IDLE ||
        !hf_recorder_goes_on(observation->recorder) || found->thread->has_ended)
        return;
    if (!diagnosis->traces) {
        if (!diagnosis->whereabouts.command)
            hf_note(
                "to catch the line that leaks, add --trace, which watches the holder for a few seconds");
        return;
    }
    double seconds = HF_MAX(usual_tracing_seconds, pacer->interval.seconds);
    seconds = HF_MAX(least_tracing_seconds, HF_MIN(seconds, pacer->end_seconds - hf_now_seconds()));
    hf_note("a holder keeps growing; tracing what fills it");
    hf_error why;
    if (hf_trace_thread(out, observation->recorder, found->thread, hf_sink_contents(&found->probes),
                        seconds, &observation->work, &why) != HF_OK &&
        !hf_interrupts_so_far().count)
        hf_warn(diagnosis->request->warnings, "tracing failed: %s", why.message);
}

/* A --duration that has run out allows no more time. */
static bool may_examine_outside(const hf_observation *observation, const hf_diagnosis *diagnosis)
{
    bool has_time =
        observation->end == HF_PACE_SURE || (observation->end == HF_PACE_OUT_OF_TIME &&
                                             HF_GIVEN_OR(diagnosis->duration_seconds, 0) == 0);
    return has_time && hf_recorder_goes_on(observation->recorder) && !diagnosis->page.url &&
           !hf_count_test_files(&observation->recorder->family);
}

static hf_status conclude(bool *is_finding, diagnosing *d, const hf_kept *kept, const char *folder,
                          hf_error *err)
{
    const hf_window *window = &d->observation.pacer.window;
    char *report = hf_format("%s/report.html", folder);
    if (window->count)
        d->request.series.seconds = window->ran_seconds[window->count - 1] - window->ran_seconds[0];
    hf_status status = hf_present_diagnosis(is_finding, &d->request, kept, report, err);
    if (status == HF_OK)
        hf_note("the %s and a report are in %s", kept->paths.count ? "snapshots" : "profiles",
                folder);
    if (status == HF_OK && d->diagnosis->opens)
        hf_open_in_browser(report, d->request.warnings);
    hf_free(report);
    return status;
}

/* Growth is reported however weak the evidence, with warnings. "No leak" needs full evidence. */
static hf_status examine(diagnosing *d, hf_error *err)
{
    hf_observation *observation = &d->observation;
    bool grows_outside =
        !d->diagnosis->page.url && hf_examine_outside_first(observation, d->diagnosis->traces);
    hf_error lack;
    hf_status status =
        hf_observe(observation, HF_GIVEN_OR(d->diagnosis->duration_seconds, 0), &lack);
    if (status == HF_OK) {
        status = hf_check_observation(observation, &lack);
        /* This comes before tracing, whose garbage would be freed during the measurement and
         * distort it. */
        if (status == HF_OK && d->page.recorder && observation->assessment.found_bytes > 0)
            status = hf_measure_links(&d->request.series.links, &d->page,
                                      observation->assessment.found_bytes /
                                          (2 * d->request.series.iterations.value),
                                      &lack);
        trace_if_wanted(&d->trace, observation, d->diagnosis);
    }
    if (!grows_outside && may_examine_outside(observation, d->diagnosis)) {
        hf_error later; /* the first failure is the one to tell */
        hf_status outside = hf_examine_outside(&grows_outside, observation, d->diagnosis->traces,
                                               status == HF_OK ? &lack : &later);
        status = status == HF_OK ? outside : status;
    }
    d->request.series.lacks_evidence = status != HF_OK;
    bool is_clean = observation->assessment.look.verdict == HF_SERIES_CLEAN && !grows_outside;
    if (status != HF_OK && is_clean) {
        hf_error_set(err, status, HF_NO_OFFSET, "there is no verdict: %s", lack.message);
        if (lack.path[0])
            hf_error_in(err, lack.path);
        return status;
    }

    if (status != HF_OK)
        hf_warn(d->request.warnings, "%s", lack.message);
    return HF_OK;
}

/* Samples say nothing of what one test file leaves to the next. */
static bool falls_back_on_samples(const hf_process_family *family)
{
    for (size_t i = 0; !hf_count_test_files(family) && i < family->processes.count; i++)
        if (family->processes.items[i]->capture == &hf_sampling_capture)
            return true;
    return false;
}

static hf_status examine_safely(diagnosing *d, hf_error *err)
{
    const hf_process_family *family = &d->recorder.family;
    if (d->diagnosis->capture != HF_CAPTURE_SAMPLING) {
        hf_status status = examine(d, err);
        if (status == HF_OK || !falls_back_on_samples(family))
            return status;
        hf_note("V8's snapshot would harm the program, and its heap cannot be read directly");
        for (uint32_t round = 1; round <= family->round; round++)
            hf_discard_round(family, round);
    }
    return hf_sample_until_sure(&d->sampler, &d->recorder, &d->observation.work, &d->request,
                                HF_GIVEN_OR(d->diagnosis->duration_seconds, 0), err);
}

static hf_status open_page(diagnosing *d, const char *staging, hf_error *err)
{
    d->request.series.is_of_page = true;
    char *folder = hf_format("%s/.source-maps", staging);
    size_t count = 0;
    hf_status status =
        hf_page_open(&d->page, &d->recorder, &d->observation.work, &d->diagnosis->page, err);
    if (status == HF_OK)
        status = hf_save_source_maps(&count, &d->page, folder, err);
    d->has_page_maps = count > 0;
    if (d->has_page_maps)
        HF_PUSH(&d->request.reading.map_folders, hf_format("%s", folder));
    hf_free(folder);
    return status;
}

/* The plan must outlive the recorder. */
static hf_status record_and_examine(diagnosing *d, const hf_record_plan *plan, const char *staging,
                                    hf_error *err)
{
    const hf_page_plan *page = &d->diagnosis->page;
    hf_whereabouts whereabouts = d->diagnosis->whereabouts;
    hf_status status = HF_OK;
    if (page->url && !whereabouts.inspector) {
        status = hf_chromium_start(&d->browser, page->signs_in, plan->timeout_seconds, err);
        whereabouts.inspector = d->browser.address;
    }
    d->recorder.family = (hf_process_family){.plan = plan, .staging = staging};
    if (status == HF_OK)
        status =
            hf_recorder_open(&d->recorder, &whereabouts, plan, staging, d->request.warnings, err);
    if (status == HF_OK && page->url)
        status = open_page(d, staging, err);
    if (status == HF_OK)
        status = examine_safely(d, err);
    status = hf_recorder_close(&d->recorder, status, err);
    hf_chromium_stop(&d->browser);
    return status;
}

static void clear(diagnosing *d)
{
    for (size_t i = 0; i < d->request.series.links.count; i++)
        hf_free(d->request.series.links.items[i].path);
    hf_free(d->request.series.links.items);
    hf_names_clear(&d->request.reading.map_folders);
    hf_sink_free(&d->trace);
    hf_sampler_clear(&d->sampler);
    hf_sink_free(&d->observation.assessment.probes);
    hf_recorder_clear(&d->recorder);
}

static hf_status diagnose_in(bool *is_finding, const hf_diagnosis *diagnosis, const char *staging,
                             hf_error *err)
{
    hf_record_plan plan = {HF_RECORD_DIAGNOSIS, diagnosis->capture,
                           .follows_tests =
                               !diagnosis->work && diagnosis->capture != HF_CAPTURE_SAMPLING,
                           .timeout_seconds = diagnosis->timeout_seconds};
    diagnosing d = {diagnosis, .request = *diagnosis->request};
    d.observation = (hf_observation){&d.recorder, &d.request, .work.command = diagnosis->work};
    const hf_names *map_folders = &diagnosis->request->reading.map_folders;
    d.request.reading.map_folders = (hf_names){0};
    for (size_t i = 0; i < map_folders->count; i++)
        HF_PUSH(&d.request.reading.map_folders, hf_format("%s", map_folders->items[i]));
    hf_interrupts_catch();
    hf_status status = record_and_examine(&d, &plan, staging, err);

    char *folder = NULL;
    hf_kept kept = {0};
    hf_error later; /* the first failure is the one to tell */
    hf_error *keeping_err = status == HF_OK ? err : &later;
    hf_status keeping =
        has_snapshots(&d.recorder.family) || hf_sampler_worst(&d.sampler)
            ? hf_make_result_folder(&folder, diagnosis->request, FOLDER_NAME, keeping_err)
            : HF_OK;
    if (keeping == HF_OK && folder)
        keeping = keep(&kept, folder, &d, keeping_err);
    hf_staging_finish(staging, keeping, d.request.warnings);
    hf_interrupts_release();
    char *result_path = folder ? hf_format("%s/" HF_RESULT_FILE, folder) : NULL;
    d.request.series.result_path = result_path;
    if (status != HF_OK) { /* so that no comparison takes these snapshots for a fix */
        d.request.series.lacks_evidence = true;
        hf_result_keep(&d.request, NULL);
    }
    if (status == HF_OK)
        status = keeping == HF_OK ? conclude(is_finding, &d, &kept, folder, err) : keeping;
    else if (keeping == HF_OK && folder)
        hf_note("the %s are in %s",
                kept.series.count && !kept.paths.count ? "profiles" : "snapshots", folder);
    if (!*is_finding)
        hf_present_last_look(diagnosis->request, &kept);
    hf_free(result_path);
    hf_free(folder);
    hf_kept_clear(&kept);
    clear(&d);
    return status;
}

hf_status hf_diagnose(bool *is_finding, const hf_diagnosis *diagnosis, hf_error *err)
{
    *is_finding = false;
    char *staging = NULL;
    hf_status status = hf_check_presentable(diagnosis->request, err);
    if (status == HF_OK)
        status = hf_check_earlier(diagnosis->request, err);
    if (status == HF_OK)
        status = hf_make_staging_folder(&staging, diagnosis->request, err);
    if (status == HF_OK)
        status = diagnose_in(is_finding, diagnosis, staging, err);
    hf_free(staging);
    return status;
}
