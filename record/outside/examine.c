#include "record/outside/examine.h"

#include "base/phase.h"
#include "record/captures/capture.h"
#include "record/outside/agent.h"
#include "record/process/signs.h"

/* A full collection of a larger heap would be a stall, in a program that is not ours to stall. */
enum { MOST_COLLECTED_BYTES = 250000000 };

static const double usual_stretch_seconds = 3;
static const double thread_stretch_seconds = 6; /* threads come more seldom than blocks */
static const double finalizing_seconds = 0.05;  /* Node runs finalizers on a later turn */
static const double alone_step_seconds = 1;
static const double most_alone_seconds = 15;
static const double most_seconds = 300; /* after which the program undoes it all by itself */

typedef struct {
    hf_observation *observation;
    bool may_hook;
    const hf_thread *culprit; /* of the heap's verdict, unless that is clean */
    hf_process *process;
    hf_suspicion suspicion;
    double stretch_seconds;
    hf_outside_log log;
} watch;

static hf_status let_it_run(const watch *w, double seconds, bool works, hf_error *err)
{
    hf_recorder *recorder = w->observation->recorder;
    hf_status status = HF_OK;
    for (double end = hf_now_seconds() + seconds; status == HF_OK && hf_now_seconds() < end;) {
        if (!hf_recorder_goes_on(recorder) || w->process->has_ended)
            return hf_fail(err, HF_IO, HF_NO_OFFSET, "the program ended");
        if (works && !hf_work_is_running(&w->observation->work))
            status = hf_work_start(&w->observation->work, err);
        if (status == HF_OK)
            status = hf_recorder_step(recorder, HF_NO_SOCKET, err);
    }
    return status;
}

/* The second collection frees what the first one's finalizers have let go of. */
static hf_status settle(const watch *w, hf_error *err)
{
    hf_work_stop(&w->observation->work);
    hf_status status = HF_OK;
    for (int i = 0; status == HF_OK && i < 2; i++)
        if ((status = hf_outside_collect(w->process, err)) == HF_OK)
            status = let_it_run(w, finalizing_seconds, false, err);
    return status;
}

static hf_status take_reading(watch *w, hf_outside_stage stage, hf_error *err)
{
    hf_outside_reading reading;
    hf_status status = stage == HF_STAGE_COLLECTED ? settle(w, err) : HF_OK;
    if (status == HF_OK)
        status = hf_outside_measure(&reading, w->process, stage == HF_STAGE_COLLECTED, err);
    if (status == HF_OK)
        HF_PUSH(&w->log.stages[stage], reading);
    return status;
}

/* It ends with the first stretch in which nothing gains. */
static hf_status watch_collected(watch *w, hf_error *err)
{
    const hf_outside_readings *readings = &w->log.stages[HF_STAGE_COLLECTED];
    hf_status status = take_reading(w, HF_STAGE_COLLECTED, err);
    while (status == HF_OK && readings->count <= HF_OUTSIDE_STRETCHES &&
           (readings->count == 1 || hf_outside_may_grow(readings) ||
            (w->suspicion.gains_threads && readings->count == 2)))
        if ((status = let_it_run(w, w->stretch_seconds, true, err)) == HF_OK)
            status = take_reading(w, HF_STAGE_COLLECTED, err);
    return status;
}

static bool has_late_garbage(const hf_outside_log *log)
{
    hf_outside_shares shares = hf_judge_outside(log, 0);
    for (size_t i = 0; i < shares.count; i++)
        if (shares.items[i].kind == HF_OUTSIDE_LATE_GARBAGE)
            return true;
    return false;
}

/* An allocator may have kept the room of one interval's garbage, so this must last longer. */
static hf_status watch_alone(watch *w, hf_error *err)
{
    double end = hf_now_seconds() +
                 HF_MIN(2 * w->observation->pacer.interval.seconds + usual_stretch_seconds,
                        most_alone_seconds);
    hf_status status = HF_OK;
    while (status == HF_OK && hf_now_seconds() < end && !has_late_garbage(&w->log))
        if ((status = let_it_run(w, alone_step_seconds, true, err)) == HF_OK)
            status = take_reading(w, HF_STAGE_ALONE, err);
    return status;
}

static hf_status sample(watch *w, hf_outside_share share, hf_error *err)
{
    if (!w->may_hook) {
        hf_note("to catch the line that allocates, add --trace, which hooks malloc for a moment");
        return HF_OK;
    }
    bool has_started = false;
    hf_status status = share.grows ? HF_OK : settle(w, err);
    if (status == HF_OK)
        status = hf_outside_start_sampling(&has_started, w->process, share.kind, err);
    if (status != HF_OK || !has_started)
        return status;
    hf_note("tracing what allocates it");
    status = let_it_run(w, (share.grows ? 2 : 1) * w->stretch_seconds, true, err);
    return status == HF_OK && share.grows ? settle(w, err) : status;
}

static hf_status follow(watch *w, hf_error *err)
{
    hf_status status = watch_collected(w, err);
    hf_outside_shares shares = hf_judge_outside(&w->log, 0);
    if (status == HF_OK && w->suspicion.is_high && !(shares.count && shares.items[0].grows)) {
        status = watch_alone(w, err);
        shares = hf_judge_outside(&w->log, 0);
    }
    hf_outside_share first = shares.items[0];
    bool has_line = shares.count && first.kind != HF_OUTSIDE_FRAGMENTATION &&
                    (first.grows || first.kind == HF_OUTSIDE_LATE_GARBAGE);
    return status == HF_OK && has_line ? sample(w, first, err) : status;
}

static hf_status visit(watch *w, hf_sink *stacks, hf_error *err)
{
    hf_note("watching memory outside the heap");
    hf_status status = hf_reach_inspector(w->process, false, err);
    if (status == HF_OK)
        status = hf_outside_enter(w->process, w->may_hook, most_seconds, err);
    if (status != HF_OK)
        return status;
    status = follow(w, err);
    hf_work_stop(&w->observation->work);
    hf_error later; /* the first failure is the one to tell */
    hf_status leaving = hf_outside_leave(stacks, w->process, status == HF_OK ? err : &later);
    return status == HF_OK ? leaving : status;
}

/* Without collections, a leak looks like garbage. Threads and WebAssembly memories do not. */
static void judge_from_afar(watch *w)
{
    enum { SIGNS_USED = 2 * HF_OUTSIDE_STRETCHES + 1 }; /* every other one follows a snapshot */
    hf_outside_readings *readings = &w->log.stages[HF_STAGE_COLLECTED];
    size_t count = w->process->signs.count;
    for (size_t i = count - SIGNS_USED; count >= SIGNS_USED && i < count; i += 2)
        HF_PUSH(readings, w->process->signs.items[i].reading);
    hf_outside_share first = hf_judge_outside(&w->log, 0).items[0];
    if (first.grows && (first.kind == HF_OUTSIDE_THREADS || first.kind == HF_OUTSIDE_WASM))
        return;
    readings->count = 0;
    if (w->suspicion.rate)
        hf_warn(w->process->family->warnings,
                "memory outside the heap seems to gain %s a second\nAdd --trace to examine it, "
                "which stops the program for a few full garbage collections.",
                hf_bytes_text(w->suspicion.rate).text);
}

static bool may_visit(const watch *w)
{
    return w->may_hook || (w->process->is_connected &&
                           w->process->threads.items[0]->used_bytes <= MOST_COLLECTED_BYTES);
}

/* Beside a leak in the heap, only growth is worth more of the user's time. */
static bool is_worth_a_visit(const watch *w)
{
    hf_suspicion signs = w->suspicion;
    bool is_unexplained = w->culprit && !w->observation->assessment.probes.length;
    return signs.rate || signs.gains_threads || is_unexplained || (signs.is_high && !w->culprit);
}

static int64_t weight_of(hf_suspicion suspicion)
{
    return suspicion.rate + (suspicion.gains_threads ? HF_OUTSIDE_LEAST_RATE : 0) +
           suspicion.is_high;
}

static watch choose_process(hf_observation *observation, bool may_hook)
{
    const hf_process_family *family = &observation->recorder->family;
    const hf_assessment *found = &observation->assessment;
    watch w = {observation, may_hook, found->look.verdict == HF_SERIES_CLEAN ? NULL : found->thread,
               .process = NULL};
    for (size_t i = 0; i < family->processes.count; i++) {
        hf_process *process = family->processes.items[i];
        hf_suspicion suspicion = hf_suspicion_of(process);
        if (process->has_ended || !suspicion.untouched.anonymous_bytes ||
            (w.culprit && w.culprit->process != process) ||
            (w.process && weight_of(suspicion) <= weight_of(w.suspicion)))
            continue;
        w.process = process;
        w.suspicion = suspicion;
    }
    w.stretch_seconds = w.suspicion.gains_threads ? thread_stretch_seconds : usual_stretch_seconds;
    return w;
}

hf_status hf_examine_outside(bool *grows, hf_observation *observation, bool may_hook, hf_error *err)
{
    watch w = choose_process(observation, may_hook);
    *grows = false;
    if (!w.process)
        return HF_OK;
    HF_PUSH(&w.log.stages[HF_STAGE_UNTOUCHED], w.suspicion.untouched);
    hf_sink stacks = {0};
    hf_status status = HF_OK;
    if (is_worth_a_visit(&w) && may_visit(&w))
        status = visit(&w, &stacks, err);
    else if (w.suspicion.rate || w.suspicion.gains_threads)
        judge_from_afar(&w);
    hf_outside_shares shares = hf_judge_outside(&w.log, 0);
    *grows = shares.items[0].grows;
    if (shares.count)
        hf_outside_log_write(&w.process->outside_log, &w.log, hf_sink_contents(&stacks));
    hf_sink_free(&stacks);
    hf_outside_log_clear(&w.log);
    return status;
}
