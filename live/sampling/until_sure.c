#include "live/sampling/until_sure.h"

#include "answers/series/sampled.h"
#include "base/phase.h"
#include "live/pacing/observe.h"
#include "record/process/readings.h"
#include "record/program/gaps.h"

static const double usual_seconds = 120;
/* For a server to start listening, and between two tries of work that fails. */
static const double work_grace_seconds = 10;
static const double retry_seconds = 1;

static bool is_all_clean(const hf_sampler *sampler)
{
    const hf_sampled_source *worst = hf_sampler_worst(sampler);
    return !worst || worst->log.survivors.verdict == HF_SERIES_CLEAN;
}

static bool is_sure(const hf_sampler *sampler, const hf_process_family *family)
{
    hf_error unjudged;
    return hf_sampler_is_sure(sampler) &&
           (!is_all_clean(sampler) ||
            hf_sampler_check(sampler, family, hf_sampler_worst(sampler)->log.survivors.seconds,
                             &unjudged) == HF_OK);
}

/* Gives the bytes that the polled threads have allocated. */
static int64_t take_news(hf_sampler *sampler)
{
    double bytes = 0;
    for (size_t i = 0; i < sampler->sources.count; i++) {
        hf_sampled_source *source = sampler->sources.items[i];
        if (source->has_news && source->thread && !source->thread->id)
            hf_count_visits(source->thread->process);
        source->has_news = false;
        hf_mark mark = source->log.polls.count ? HF_LAST(&source->log.run.marks) : (hf_mark){0};
        bytes += HF_MAX((double)mark.ordinal * (double)sampler->plan.interval_bytes,
                        (double)mark.allocated_bytes);
    }
    return (int64_t)HF_MIN(bytes, 0x1p62);
}

static hf_status poll_until_sure(bool *has_run_out, hf_stretch *watched, hf_sampler *sampler,
                                 hf_recorder *recorder, hf_work *work, double duration_seconds,
                                 hf_error *err)
{
    double start_seconds = hf_now_seconds();
    double next_try_seconds = 0;
    hf_stretch excused = {0}; /* the work's runs while a server may not have been listening */
    hf_status status = HF_OK;
    while (status == HF_OK && !is_sure(sampler, &recorder->family)) {
        uint32_t failures = work->failures;
        bool is_working = hf_work_is_running(work);
        double seconds = hf_now_seconds() - start_seconds;
        next_try_seconds = work->failures > failures ? seconds + retry_seconds : next_try_seconds;
        if (seconds < work_grace_seconds && work->runs == work->failures)
            excused.runs = excused.failures = work->failures;
        *watched = hf_stretch_since(
            excused, (hf_stretch){seconds, take_news(sampler), 0, work->runs, work->failures});
        *has_run_out = seconds >= duration_seconds;
        if (*has_run_out || !hf_recorder_goes_on(recorder) || hf_find_casualty(&recorder->family) ||
            hf_is_out_of_reach(&recorder->family))
            return *has_run_out ? HF_OK : hf_fail_as_cut_short(recorder, err);
        if (!is_working && seconds >= next_try_seconds)
            status = hf_work_start(work, err);
        if (!work->is_running) /* which may be writing to the terminal */
            hf_report_progress("sampling; it has allocated", (uint64_t)watched->allocated_bytes, 0);
        if (status == HF_OK)
            status = hf_recorder_step(recorder, HF_NO_SOCKET, err);
        hf_sampler_step(sampler, recorder);
    }
    return status;
}

static hf_status observe(hf_sampler *sampler, hf_recorder *recorder, hf_work *work,
                         double duration_seconds, hf_error *err)
{
    const hf_process_family *family = &recorder->family;
    bool has_run_out = false;
    hf_stretch watched = {0};
    hf_status status =
        poll_until_sure(&has_run_out, &watched, sampler, recorder, work, duration_seconds, err);
    hf_work_stop(work);
    hf_clear_progress();
    /* These say more than that the program has ended. */
    if (hf_check_reach(recorder, err) != HF_OK || hf_check_family(family, 0, err) != HF_OK)
        return err->status;
    if (status == HF_OK)
        status = hf_check_load(work, family, watched, watched, err);
    if (status == HF_OK && has_run_out)
        status = hf_sampler_check(sampler, family, duration_seconds / 2, err);
    if (status != HF_OK || !has_run_out)
        return status;
    const hf_sampled_source *worst = hf_sampler_worst(sampler);
    if (worst && is_all_clean(sampler) && hf_stretch_is_idle(watched))
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "nothing ran: the program was idle for %.0f s\nA leak shows only while the "
                       "program works. Use it meanwhile, or give --work.",
                       watched.seconds);
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "time ran out before the samples were sure\nGive a longer --duration or more "
                   "load, or use `heapflame watch`.");
}

hf_status hf_sample_until_sure(hf_sampler *out, hf_recorder *recorder, hf_work *work,
                               const hf_request *request, double duration_seconds, hf_error *err)
{
    hf_survivor_options judging;
    hf_status status = hf_survivor_options_of(&judging, request, err);
    duration_seconds = duration_seconds > 0 ? duration_seconds : usual_seconds;
    *out = (hf_sampler){.plan = hf_brief_sampling_plan(judging, duration_seconds)};
    if (status != HF_OK)
        return status;
    hf_error lack;
    hf_note("sampling allocations, to see which of them survive");
    status = observe(out, recorder, work, duration_seconds, &lack);
    hf_sampler_detach(out);
    if (status != HF_OK && is_all_clean(out))
        return hf_fail(err, status, HF_NO_OFFSET, "there is no verdict: %s", lack.message);
    if (status != HF_OK)
        hf_warn(request->warnings, "%s", lack.message);
    return HF_OK;
}
