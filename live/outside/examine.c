#include "live/outside/examine.h"

#include "base/phase.h"
#include "live/outside/agent.h"
#include "record/captures/capture.h"
#include "record/process/signs.h"

/* A full collection of a larger heap would be a stall, in a program that is not ours to stall. */
enum { MOST_COLLECTED_BYTES = 250000000 };
/* Garbage comes and goes, so a leak stands out from it in stretches that are long enough. */
enum { LENGTHENING = 3, ROUNDS_BEFORE_VISIT = 2 };

static const double usual_stretch_seconds = 3;
static const double thread_stretch_seconds = 6; /* threads come more seldom than blocks */
static const double most_stretch_seconds = 30;
static const double finalizing_seconds = 0.05; /* Node runs finalizers on a later turn */
static const double least_collecting_rest_seconds = 1;
static const double most_collecting_share = 0.03; /* of the time, within a stretch */
static const double alone_step_seconds = 1;
static const double most_alone_seconds = 15;
static const double trough_step_seconds = 0.1;
static const double most_reading_share = 0.1; /* a reading holds up the program's mmap calls */
static const double most_first_seconds = 60;  /* before the first snapshot */
static const double most_seconds = 300;       /* after which the program undoes it all by itself */

typedef struct {
    hf_observation *observation;
    bool may_hook;
    const hf_thread *culprit; /* of the heap's verdict, unless that is clean */
    hf_process *process;
    hf_suspicion suspicion;
    double stretch_seconds;
    bool is_uneven;     /* the first round of collected readings neither grew nor stayed level */
    double end_seconds; /* after which no longer stretches may end */
    hf_outside_log log;
    hf_sink stacks;
} watch;

static hf_status let_it_run(const watch *w, double seconds, bool works, hf_error *err)
{
    hf_recorder *recorder = w->observation->recorder;
    hf_status status = HF_OK;
    for (double end = hf_now_seconds() + seconds; status == HF_OK && hf_now_seconds() < end;) {
        if (!hf_recorder_goes_on(recorder) || w->process->has_ended)
            return hf_fail(err, HF_IO, HF_NO_OFFSET,
                           hf_interrupts_so_far().count ? "it was interrupted"
                                                        : "the program ended");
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

static bool has_holder(const watch *w)
{
    const hf_assessment *found = &w->observation->assessment;
    return found->probes.length > 0 || found->found_bytes > 0;
}

static double first_stretch_seconds(const watch *w)
{
    return w->suspicion.gains_threads ? thread_stretch_seconds : usual_stretch_seconds;
}

/* Says whether there is time for another round, with longer stretches. */
static bool lengthen(watch *w)
{
    double seconds = w->stretch_seconds * LENGTHENING;
    if (seconds > most_stretch_seconds ||
        hf_now_seconds() + seconds * (HF_OUTSIDE_STRETCHES + 1) > w->end_seconds)
        return false;
    w->stretch_seconds = seconds;
    return true;
}

/* One stretch may be level by chance. Beside a leak in the heap, that will do. */
static bool needs_another_stretch(const watch *w)
{
    const hf_outside_readings *readings = &w->log.stages[HF_STAGE_COLLECTED];
    size_t stretches = readings->count - 1;
    size_t fewest = has_holder(w) && !w->suspicion.gains_threads ? 1 : 2;
    return stretches < fewest ||
           (stretches < HF_OUTSIDE_STRETCHES &&
            (hf_outside_may_grow(&w->log) || !(has_holder(w) || hf_outside_is_level(readings))));
}

/*
 * An allocator other than glibc's may keep all the room that a stretch's garbage took, which would
 * look like a rise. So a lengthened stretch has collections all along, as far as they cost little.
 */
static hf_status run_stretch(const watch *w, hf_error *err)
{
    double end = hf_now_seconds() + w->stretch_seconds;
    hf_status status = HF_OK;
    for (double rest = least_collecting_rest_seconds;
         status == HF_OK && w->is_uneven && hf_now_seconds() + rest < end;) {
        status = let_it_run(w, rest, true, err);
        double start = hf_now_seconds();
        if (status == HF_OK)
            status = hf_outside_collect(w->process, err);
        rest = HF_MAX(least_collecting_rest_seconds,
                      (hf_now_seconds() - start) / most_collecting_share);
    }
    return status == HF_OK ? let_it_run(w, end - hf_now_seconds(), true, err) : status;
}

static hf_status watch_collected(watch *w, hf_error *err)
{
    hf_outside_readings *readings = &w->log.stages[HF_STAGE_COLLECTED];
    for (w->is_uneven = false;; w->is_uneven = true) {
        readings->count = 0;
        hf_status status = take_reading(w, HF_STAGE_COLLECTED, err);
        while (status == HF_OK && needs_another_stretch(w))
            if ((status = run_stretch(w, err)) == HF_OK)
                status = take_reading(w, HF_STAGE_COLLECTED, err);
        if (status != HF_OK || has_holder(w) || hf_outside_is_level(readings) ||
            hf_judge_outside(&w->log, 0).items[0].grows)
            return status;
        bool gains_little = hf_outside_gains_less(readings, HF_OUTSIDE_LEAST_RATE);
        if ((gains_little && w->is_uneven) || !lengthen(w))
            return gains_little ? HF_OK
                                : hf_fail(err, HF_IO, HF_NO_OFFSET, "it rose, but unevenly");
    }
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

static hf_status visit(watch *w, hf_error *err)
{
    w->log.stages[HF_STAGE_COLLECTED].count = 0;
    w->stretch_seconds = first_stretch_seconds(w);
    /* RSS has risen in each interval, perhaps in bursts that a shorter stretch would miss. */
    if (w->culprit && !has_holder(w))
        w->stretch_seconds =
            HF_MAX(w->stretch_seconds,
                   HF_MIN(w->observation->pacer.interval.seconds / 2, most_stretch_seconds));
    hf_status status = hf_reach_inspector(w->process, false, err);
    if (status == HF_OK)
        status = hf_outside_enter(w->process, w->may_hook, most_seconds, err);
    if (status != HF_OK)
        return status;
    status = follow(w, err);
    hf_work_stop(&w->observation->work);
    hf_error later; /* the first failure is the one to tell */
    hf_status leaving = hf_outside_leave(&w->stacks, w->process, status == HF_OK ? err : &later);
    return status == HF_OK ? leaving : status;
}

static bool has_small_heap(const watch *w)
{
    return w->process->threads.items[0]->used_bytes <= MOST_COLLECTED_BYTES;
}

/* From afar, without touching the program */

/* Where no collection is forced, the least that a stretch shows comes nearest to one. */
static hf_status find_trough(hf_outside_reading *out, const watch *w, hf_error *err)
{
    *out = hf_read_outside(w->process);
    double pause_seconds = trough_step_seconds;
    hf_status status = HF_OK;
    for (double end = hf_now_seconds() + w->stretch_seconds;
         status == HF_OK && hf_now_seconds() < end;) {
        status = let_it_run(w, pause_seconds, true, err);
        double start = hf_now_seconds();
        hf_outside_reading now = hf_read_outside(w->process);
        now.time_ms = out->time_ms;
        if (hf_outside_bytes(now) < hf_outside_bytes(*out))
            *out = now;
        pause_seconds =
            HF_MAX(trough_step_seconds, (hf_now_seconds() - start) / most_reading_share);
    }
    return status;
}

static hf_status watch_troughs(watch *w, hf_error *err)
{
    hf_outside_readings *troughs = &w->log.stages[HF_STAGE_COLLECTED];
    hf_status status = HF_OK;
    for (troughs->count = 0; status == HF_OK && troughs->count <= HF_OUTSIDE_STRETCHES;) {
        hf_outside_reading trough;
        if ((status = find_trough(&trough, w, err)) == HF_OK)
            HF_PUSH(troughs, trough);
    }
    return status;
}

/* Connects to the inspector, unless the user has named a capture that needs none. */
static bool can_collect(const watch *w)
{
    hf_error unimportant; /* then it is watched from afar for longer */
    return has_small_heap(w) && w->process->family->plan->capture == HF_CAPTURE_AUTO &&
           hf_reach_inspector(w->process, false, &unimportant) == HF_OK;
}

/* Only collections tell a leak from garbage, so it visits after all if that is left in doubt. */
static hf_status watch_from_afar(watch *w, hf_error *err)
{
    hf_outside_readings *troughs = &w->log.stages[HF_STAGE_COLLECTED];
    w->stretch_seconds = first_stretch_seconds(w);
    hf_outside_share first = {0};
    for (int round = 1, is_last = false; !is_last; round++) {
        hf_status status = watch_troughs(w, err);
        first = hf_judge_outside(&w->log, 0).items[0];
        bool is_no_garbage = first.kind == HF_OUTSIDE_THREADS || first.kind == HF_OUTSIDE_WASM;
        if (status != HF_OK || (first.grows && is_no_garbage))
            return status;
        if (has_holder(w))
            troughs->count = 0;
        if (has_holder(w) || hf_outside_is_level(troughs))
            return HF_OK;
        is_last = !lengthen(w);
        if ((first.grows || is_last || round == ROUNDS_BEFORE_VISIT) && can_collect(w))
            return visit(w, err);
    }
    static const char advice[] =
        "Add --trace to examine it, which stops the program for a few full garbage collections.";
    if (!first.grows)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "it rises and falls enough to hide a leak\n%s",
                       advice);
    hf_warn(w->process->family->warnings,
            "what grows outside the heap may be garbage that V8 has not collected yet\n%s", advice);
    return HF_OK;
}

/* Choosing */

static bool may_grow(hf_suspicion signs)
{
    return signs.rate || signs.gains_threads || signs.is_uneven;
}

/* Beside a leak in the heap, only growth is worth more of the user's time. */
static hf_status examine(watch *w, hf_error *err)
{
    hf_suspicion signs = w->suspicion;
    bool may_visit = w->may_hook || (w->process->is_connected && has_small_heap(w));
    bool is_unexplained = w->culprit && !w->observation->assessment.probes.length;
    bool is_in_doubt =
        is_unexplained || signs.rate || signs.gains_threads || (signs.is_uneven && !w->culprit);
    if (!is_in_doubt && !(signs.is_high && may_visit && !w->culprit))
        return HF_OK;
    hf_note("watching memory outside the heap");
    return may_visit ? visit(w, err) : watch_from_afar(w, err);
}

static int64_t weight_of(hf_suspicion signs)
{
    return signs.rate + (signs.gains_threads ? HF_OUTSIDE_LEAST_RATE : 0) +
           (signs.is_uneven ? 2 : signs.is_high);
}

static watch choose_process(hf_observation *observation, bool may_hook)
{
    const hf_process_family *family = &observation->recorder->family;
    const hf_assessment *found = &observation->assessment;
    watch w = {observation, may_hook, found->look.verdict == HF_SERIES_CLEAN ? NULL : found->thread,
               .end_seconds = observation->pacer.slow_end_seconds};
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
    return w;
}

/* Says whether some kind grows. */
static bool keep_log(watch *w)
{
    hf_outside_shares shares = hf_judge_outside(&w->log, 0);
    if (shares.count || w->log.stages[HF_STAGE_COLLECTED].count)
        hf_outside_log_write(hf_sink_reset(&w->process->outside_log), &w->log,
                             hf_sink_contents(&w->stacks));
    hf_sink_free(&w->stacks);
    hf_outside_log_clear(&w->log);
    return shares.items[0].grows;
}

bool hf_examine_outside_first(hf_observation *observation, bool may_hook)
{
    const hf_process_family *family = &observation->recorder->family;
    if (may_hook || !observation->recorder->was_running)
        return false;
    watch w = {observation, .process = family->processes.items[0],
               .end_seconds = hf_now_seconds() + most_first_seconds};
    if (!w.process->is_connected || !w.process->vitals.start_ticks || !has_small_heap(&w) ||
        hf_read_outside(w.process).arena_bytes)
        return false;
    hf_note("watching memory outside the heap");
    hf_error unimportant; /* the snapshots run into the same trouble, and tell of it */
    (void)visit(&w, &unimportant);
    return keep_log(&w);
}

hf_status hf_examine_outside(bool *grows, hf_observation *observation, bool may_hook, hf_error *err)
{
    watch w = choose_process(observation, may_hook);
    *grows = false;
    if (!w.process)
        return HF_OK;
    HF_PUSH(&w.log.stages[HF_STAGE_UNTOUCHED], w.suspicion.untouched);
    const hf_window *window = &observation->pacer.window;
    if (window->count)
        w.log.window_ms =
            (int64_t)((window->ran_seconds[window->count - 1] - window->ran_seconds[0]) * 1000);
    hf_error why;
    hf_status status = examine(&w, &why);
    *grows = keep_log(&w);
    if (status == HF_OK || !may_grow(w.suspicion))
        return HF_OK;
    return hf_fail(err, status, HF_NO_OFFSET,
                   "memory outside the heap may be growing, and was not fully examined: %s",
                   why.message);
}
