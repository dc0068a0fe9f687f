#include "live/watch/watch.h"

#include "answers/series/sampled.h"
#include "base/phase.h"
#include "live/watch/bulletin.h"
#include "live/watch/holder.h"
#include "live/watch/pruning.h"
#include "live/watch/restart.h"
#include "record/program/gaps.h"
#include "record/results/present.h"

enum { MOST_WARNINGS = 20 };

static const double least_retry_seconds = 2;
static const double most_retry_seconds = 60;
static const double pruning_seconds = 10;
static const double last_poll_seconds = 10; /* that the end waits for it */
static const double restart_seconds = 15;   /* that a supervisor is given */

typedef struct {
    const hf_watch_options *options;
    hf_whereabouts whereabouts; /* with the id of the service's present process */
    hf_record_plan plan;
    char *staging;
    double end_seconds;
    hf_sampler sampler;
    hf_bulletin bulletin;
    hf_holder_search search;
    size_t told_warnings;
    hf_error gap; /* why "No leak" cannot be said; HF_OK if it can */
} watch;

static bool is_wanted(const watch *w)
{
    return hf_now_seconds() < w->end_seconds && !hf_interrupts_so_far().count;
}

/* They cannot wait for the end, which may be weeks away. */
static void tell_warnings(watch *w)
{
    hf_warnings *warnings = w->options->request->warnings;
    for (; w->told_warnings < warnings->count; w->told_warnings++)
        hf_announce("Warning: %s", warnings->items[w->told_warnings]);
    while (warnings->count > MOST_WARNINGS)
        hf_free(warnings->items[--warnings->count]);
    w->told_warnings = warnings->count;
}

static void take_news(watch *w)
{
    bool is_updated = false;
    for (size_t i = 0; i < w->sampler.sources.count; i++) {
        hf_sampled_source *source = w->sampler.sources.items[i];
        if (source->has_news && !is_updated)
            hf_bulletin_update(&w->bulletin, &w->sampler);
        is_updated |= source->has_news;
        if (source->has_news && w->options->reads_directly)
            hf_search_for_holder(&w->search, source, w->options->request);
        source->has_news = false;
    }
    tell_warnings(w);
}

/* A death or a process out of reach is told once, before it is forgotten. */
static void note_gap(watch *w, const hf_process_family *family)
{
    hf_error gap;
    if (hf_check_family(family, 0, &gap) == HF_OK ||
        (w->gap.status != HF_OK && strcmp(gap.message, w->gap.message) == 0))
        return;
    w->gap = gap;
    hf_announce("%s", gap.message);
}

/* The last poll may be minutes old. */
static void poll_a_last_time(watch *w, hf_recorder *recorder)
{
    hf_error unimportant;
    int interrupt_count = hf_interrupts_so_far().count;
    hf_sampler_refresh(&w->sampler);
    for (double end_seconds = hf_now_seconds() + last_poll_seconds;
         hf_sampler_awaits_poll(&w->sampler) && hf_now_seconds() < end_seconds &&
         hf_interrupts_so_far().count == interrupt_count &&
         hf_recorder_step(recorder, HF_NO_SOCKET, &unimportant) == HF_OK;)
        hf_sampler_step(&w->sampler, recorder);
    hf_bulletin_update(&w->bulletin, &w->sampler);
}

/* Until the program is gone or lost, or the watch is over. */
static hf_status follow(watch *w, hf_recorder *recorder, hf_error *err)
{
    hf_process_family *family = &recorder->family;
    hf_status status = HF_OK;
    for (double pruned_seconds = 0; status == HF_OK && is_wanted(w) && !recorder->has_ended;) {
        status = hf_recorder_step(recorder, HF_NO_SOCKET, err);
        /* No trouble of ours, such as a full disk, is a reason to stop a service. */
        if (status != HF_OK && family->is_ours) {
            hf_warn(family->warnings, "%s", err->message);
            family->failure.status = status = HF_OK;
        }
        hf_sampler_step(&w->sampler, recorder);
        take_news(w);
        if (hf_is_out_of_reach(family))
            return hf_check_family(family, 0, err);
        if (hf_now_seconds() - pruned_seconds < pruning_seconds)
            continue;
        pruned_seconds = hf_now_seconds();
        note_gap(w, family);
        hf_prune_family(family, pruned_seconds - pruning_seconds);
    }
    note_gap(w, family);
    if (!is_wanted(w))
        poll_a_last_time(w, recorder);
    const hf_sampled_source *worst = hf_sampler_worst(&w->sampler);
    if (w->gap.status == HF_OK && hf_check_reach(recorder, &w->gap) == HF_OK && !is_wanted(w))
        (void)hf_sampler_check(
            &w->sampler, family,
            worst ? worst->log.survivors.seconds : w->sampler.plan.patience_seconds, &w->gap);
    return status;
}

static hf_status follow_once(bool *was_reached, watch *w, hf_error *err)
{
    hf_recorder recorder;
    hf_error unimportant;
    hf_status status = hf_recorder_open(&recorder, &w->whereabouts, &w->plan, w->staging,
                                        w->options->request->warnings, err);
    *was_reached = status == HF_OK;
    if (status == HF_OK)
        status = follow(w, &recorder, err);
    *was_reached &= !hf_is_out_of_reach(&recorder.family);
    hf_abandon_search(&w->search);
    hf_sampler_detach(&w->sampler);
    /* A service that was told to stop may take as long as it likes. */
    while (recorder.is_running && hf_interrupts_so_far().count)
        (void)hf_recorder_step(&recorder, HF_NO_SOCKET, &unimportant);
    status = hf_recorder_close(&recorder, status, err);
    hf_recorder_clear(&recorder);
    return status;
}

static void rest(const watch *w, double seconds)
{
    for (double end_seconds = hf_now_seconds() + seconds;
         is_wanted(w) && hf_now_seconds() < end_seconds;)
        hf_system_wait(NULL, 0);
}

/* Whether the process still runs, or has been restarted. */
static bool find_service(watch *w, hf_service *service)
{
    if (hf_service_runs(service))
        return true;
    hf_announce("Process %d has ended. If it is not restarted within %.0f s, so does the watch.",
                w->whereabouts.process, restart_seconds);
    for (double end_seconds = hf_now_seconds() + restart_seconds;
         is_wanted(w) && hf_now_seconds() < end_seconds; rest(w, least_retry_seconds)) {
        int pid = hf_find_restart(service);
        if (!pid)
            continue;
        hf_announce("It has been restarted as process %d.", pid);
        hf_service_clear(service);
        *service = hf_service_of(pid);
        w->whereabouts.process = pid;
        return true;
    }
    return false;
}

/* The service may come back as a new process. Fails if it is never reached. */
static hf_status follow_for_good(watch *w, hf_error *err)
{
    const hf_whereabouts *where = &w->whereabouts;
    hf_service service = where->process ? hf_service_of(where->process) : (hf_service){0};
    bool was_reached = false;
    hf_status status = follow_once(&was_reached, w, err);
    bool may_return = was_reached && !where->command;
    status = was_reached ? HF_OK : status;
    for (double wait_seconds = 0; may_return && is_wanted(w);) {
        if (was_reached && where->inspector)
            hf_announce("The connection to %s is lost, and will be tried again.", where->inspector);
        wait_seconds =
            was_reached ? least_retry_seconds : HF_MIN(2 * wait_seconds, most_retry_seconds);
        rest(w, wait_seconds);
        may_return = is_wanted(w) && (where->inspector || find_service(w, &service));
        if (may_return && follow_once(&was_reached, w, err) != HF_OK && !was_reached &&
            where->process)
            hf_warn(w->options->request->warnings, "%s", err->message);
        tell_warnings(w);
    }
    hf_service_clear(&service);
    return status;
}

/* Growth is worth telling on any evidence. "No leak" is not. */
static hf_status check_evidence(const watch *w, hf_error *err)
{
    const hf_sampled_source *worst = hf_sampler_worst(&w->sampler);
    if (worst && worst->log.survivors.verdict != HF_SERIES_CLEAN) {
        if (w->gap.status != HF_OK)
            hf_warn(w->options->request->warnings, "%s", w->gap.message);
        return HF_OK;
    }
    if (w->gap.status != HF_OK)
        return hf_fail(err, w->gap.status, HF_NO_OFFSET, "there is no verdict: %s", w->gap.message);
    /* What else is lacking, the polls tell by themselves. */
    if (hf_sampler_is_sure(&w->sampler) || (worst && hf_lacks_verdict(&worst->log.survivors)))
        return HF_OK;
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "there is no verdict: the watch ended before the samples were sure\nWatch for "
                   "longer.");
}

static hf_status conclude(bool *is_finding, watch *w, hf_error *err)
{
    hf_bulletin *bulletin = &w->bulletin;
    hf_request request = *w->options->request;
    request.drawing.title = bulletin->title;
    hf_status status = check_evidence(w, err);
    if (status == HF_OK)
        status = hf_sampler_save(&bulletin->polls, &w->sampler, bulletin->folder, err);
    if (status == HF_OK)
        status = hf_present_diagnosis(is_finding, &request, &(hf_kept){.series = bulletin->polls},
                                      bulletin->page, err);
    if (status == HF_OK)
        hf_note("the profiles and a report are in %s", bulletin->folder);
    return status;
}

hf_status hf_watch(bool *is_finding, const hf_watch_options *options, hf_error *err)
{
    *is_finding = false;
    const hf_request *request = options->request;
    watch w = {options,
               options->whereabouts,
               {HF_RECORD_DIAGNOSIS, HF_CAPTURE_SAMPLING, .is_endless = true,
                .timeout_seconds = options->timeout_seconds},
               .end_seconds = hf_now_seconds() + options->duration_seconds};
    hf_survivor_options judging;
    hf_status status = hf_survivor_options_of(&judging, request, err);
    w.sampler.plan = hf_endless_sampling_plan(judging, options->duration_seconds);
    if (status == HF_OK)
        status = hf_check_presentable(request, err);
    if (status == HF_OK)
        status = hf_bulletin_open(&w.bulletin, request, err);
    if (status == HF_OK)
        status = hf_staging_create(&w.staging, w.bulletin.folder, err);
    if (status == HF_OK) {
        hf_interrupts_catch();
        status = follow_for_good(&w, err);
        hf_staging_finish(w.staging, HF_OK, request->warnings);
        hf_interrupts_release();
    }
    if (status == HF_OK)
        status = conclude(is_finding, &w, err);
    hf_bulletin_close(&w.bulletin);
    hf_sampler_clear(&w.sampler);
    hf_free(w.staging);
    return status;
}
