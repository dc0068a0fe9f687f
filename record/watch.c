/*
 * While the verdict is unsure, the window of three snapshots moves on. It slides, which leaves the
 * rest of the warm-up behind, or widens, which lets slow growth stand out:
 *
 *     1 2 3   slides to   2 3 4   which widens to   2 . 4 . 5
 */
#include "record/watch.h"

#include "base/phase.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>

/* The least interval for "No leak"; and one so long that a leak needs no second look. */
static const double clean_interval_seconds = 4.5;
static const double convincing_interval_seconds = 15;
static const double least_tracing_seconds = 2;
static const double usual_tracing_seconds = 10;

enum { WINDOWS_FOR_LEAK = 2, WINDOWS_FOR_SUSPECT = 4 };

typedef enum { STOP, SLIDE, WIDEN } move;

typedef struct {
    move last_move;
    hf_series_verdict verdict;
    unsigned agreeing; /* windows in a row that gave it */
} history;

static double seconds_left(const hf_watch *watch)
{
    return watch->pacer.end_seconds - hf_now_seconds();
}

/* Snapshots */

static void announce_snapshot(const hf_watch *watch)
{
    const hf_subject *subject = watch->pacer.subject;
    hf_stretch done = hf_stretch_so_far(&watch->pacer);
    if (subject->snapshot_rounds == 0)
        hf_note("snapshot 1");
    else
        hf_note("snapshot %" PRIu32 ", after %.1f s in which it allocated at least %s",
                subject->snapshot_rounds + 1, done.seconds,
                hf_bytes_text(done.allocated_bytes).text);
}

/* Sets `end` instead if the program has done nothing. Says whether the window has gained one. */
static hf_status take_snapshot(bool *is_taken, double *pause_seconds, hf_watch *watch,
                               hf_error *err)
{
    hf_subject *subject = watch->pacer.subject;
    *is_taken = false;
    if (!hf_subject_goes_on(subject))
        return HF_OK;
    if (hf_stretch_is_idle(hf_stretch_so_far(&watch->pacer)) && !hf_subject_is_blocked(subject)) {
        watch->end = HF_WATCH_IDLE;
        return HF_OK;
    }
    announce_snapshot(watch);
    watch->ran_seconds += hf_stretch_so_far(&watch->pacer).seconds;
    double start_seconds = hf_now_seconds();
    hf_status status = hf_subject_snapshot(subject, err);
    *pause_seconds = hf_now_seconds() - start_seconds;
    watch->pacer.end_seconds += *pause_seconds;
    hf_begin_stretch(&watch->pacer);
    for (size_t i = 0; status == HF_OK && i < subject->threads.count; i++)
        *is_taken |= subject->threads.items[i].is_wanted;
    return status;
}

static void discard_round(hf_subject *subject, uint32_t round)
{
    for (size_t i = 0; i < subject->threads.count; i++)
        hf_subject_discard(subject, &subject->threads.items[i], round);
}

static void add_to_window(hf_watch *watch, move how)
{
    hf_subject *subject = watch->pacer.subject;
    hf_window *window = &watch->window;
    if (window->count == HF_WINDOW_SIZE) {
        size_t dropped = how == WIDEN;
        discard_round(subject, window->rounds[dropped]);
        for (size_t i = dropped + 1; i < HF_WINDOW_SIZE; i++) {
            window->rounds[i - 1] = window->rounds[i];
            window->ran_seconds[i - 1] = window->ran_seconds[i];
        }
        window->count--;
    }
    window->ran_seconds[window->count] = watch->ran_seconds;
    window->rounds[window->count++] = subject->snapshot_rounds;
}

/* Two snapshots of a process that has just started would make it a suspect. */
static void discard_the_rest(const hf_watch *watch)
{
    hf_subject *subject = watch->pacer.subject;
    const hf_thread *example = NULL;
    size_t count = 0;
    for (size_t i = 0; i < subject->threads.count; i++) {
        hf_thread *thread = &subject->threads.items[i];
        if (hf_thread_fills(subject, thread, &watch->window))
            continue;
        for (size_t j = 0; j < watch->window.count; j++)
            hf_subject_discard(subject, thread, watch->window.rounds[j]);
        if (thread->heard_seconds >= watch->warm_seconds && count++ == 0)
            example = thread;
    }
    if (!example || !watch->assessment.is_made)
        return;
    char *name = hf_thread_describe(example);
    hf_warn(subject->warnings, "%zu %s not there for three snapshots, and not judged: %s%s", count,
            count == 1 ? "process or worker was" : "processes or workers were", name,
            count == 1 ? "" : ", and more");
    hf_free(name);
}

/* Deciding */

/* One more snapshot will give it a verdict. */
static bool has_latecomer(const hf_subject *subject)
{
    for (size_t i = 0; i < subject->threads.count; i++)
        if (!subject->threads.items[i].has_ended &&
            subject->threads.items[i].snapshot_count == HF_WINDOW_SIZE - 1)
            return true;
    return false;
}

/* Widening by a factor takes twice that many intervals in all, and two have passed. */
static bool is_worth_chasing(const hf_watch *watch)
{
    double widening = watch->assessment.wanted_widening;
    if (widening == 0)
        return false;
    double seconds = 2 * watch->interval.seconds * exp2(fmax(ceil(log2(widening)), 1));
    return seconds <= watch->chasing_seconds &&
           seconds - 2 * watch->interval.seconds <= seconds_left(watch);
}

/* An array grows by half at a time, so one that fills steadily can rest for a third of its life. */
static bool is_long_enough_for_clean(const hf_watch *watch)
{
    const double *ran_seconds = watch->window.ran_seconds;
    return watch->interval.seconds >= clean_interval_seconds &&
           ran_seconds[HF_WINDOW_SIZE - 1] >= 2 * ran_seconds[0];
}

static move choose_move(const hf_watch *watch, const history *past)
{
    const hf_assessment *found = &watch->assessment;
    double interval_seconds = watch->interval.seconds;
    move other = past->last_move == SLIDE ? WIDEN : SLIDE;
    if (!found->is_made)
        return SLIDE;
    if (found->verdict == HF_SERIES_CLEAN && is_worth_chasing(watch))
        return WIDEN;
    if (!found->is_settled)
        return other;
    if (found->verdict == HF_SERIES_SUSPECT)
        return past->agreeing >= WINDOWS_FOR_SUSPECT ? STOP : other;
    /* The first window may lie in the warm-up, however long it took on a busy machine. */
    bool is_convincing = past->last_move != STOP && interval_seconds >= convincing_interval_seconds;
    if (found->verdict == HF_SERIES_LEAK)
        return past->agreeing >= WINDOWS_FOR_LEAK || is_convincing ? STOP : SLIDE;
    if (has_latecomer(watch->pacer.subject))
        return SLIDE;
    return is_long_enough_for_clean(watch) ? STOP : WIDEN;
}

static hf_stretch doubled(hf_stretch stretch)
{
    return (hf_stretch){2 * stretch.seconds, 2 * stretch.allocated_bytes, 0, 2 * stretch.runs};
}

/* Watching */

static hf_status fill_window(hf_watch *watch, hf_error *err)
{
    hf_pacer *pacer = &watch->pacer;
    hf_note("waiting for the program to warm up");
    hf_status status = hf_warm_up(pacer, err);
    watch->warm_seconds = hf_now_seconds();
    bool is_taken = true;
    for (double pause_seconds = 0; status == HF_OK;) {
        status = take_snapshot(&is_taken, &pause_seconds, watch, err);
        if (status != HF_OK || !is_taken)
            break;
        add_to_window(watch, SLIDE);
        if (watch->window.count == HF_WINDOW_SIZE)
            break;
        if (watch->window.count > 1) {
            status = hf_run_like(pacer, watch->interval, seconds_left(watch), err);
            continue;
        }
        status = hf_run_enough(pacer, pause_seconds, seconds_left(watch) / 2, err);
        watch->interval = hf_stretch_so_far(pacer);
    }
    return status;
}

static hf_status assess(hf_watch *watch, history *past, hf_error *err)
{
    hf_status status =
        hf_assess(&watch->assessment, watch->pacer.subject, &watch->window, watch->request, err);
    hf_series_verdict verdict = watch->assessment.verdict;
    past->agreeing = verdict == past->verdict ? past->agreeing + 1 : 1;
    past->verdict = verdict;
    return status;
}

/* A process that leaks may die of it, and its healthy siblings must not then give the verdict. */
static bool has_lost_culprit(const hf_watch *watch)
{
    const hf_subject *subject = watch->pacer.subject;
    return watch->assessment.verdict != HF_SERIES_CLEAN &&
           !hf_subject_has_snapshot(subject, &subject->threads.items[watch->assessment.thread],
                                    subject->snapshot_rounds);
}

static hf_status move_window(bool *has_moved, hf_watch *watch, history *past, hf_error *err)
{
    *has_moved = false;
    move how = choose_move(watch, past);
    hf_stretch interval = how == WIDEN ? doubled(watch->interval) : watch->interval;
    double allowed_seconds = watch->pacer.end_seconds - watch->pacer.mark.seconds;
    if (how == STOP || interval.seconds > allowed_seconds) {
        watch->end = how == STOP ? HF_WATCH_SURE : HF_WATCH_OUT_OF_TIME;
        return HF_OK;
    }
    double pause_seconds = 0;
    hf_status status = hf_run_like(&watch->pacer, interval, allowed_seconds, err);
    if (status == HF_OK)
        status = take_snapshot(has_moved, &pause_seconds, watch, err);
    if (status != HF_OK || !*has_moved)
        return status;
    if (has_lost_culprit(watch)) {
        discard_round(watch->pacer.subject, watch->pacer.subject->snapshot_rounds);
        *has_moved = false;
        return HF_OK;
    }
    add_to_window(watch, how);
    watch->interval = interval;
    past->last_move = how;
    return assess(watch, past, err);
}

hf_status hf_watch_for_leak(hf_watch *watch, hf_error *err)
{
    history past = {0};
    hf_status status = fill_window(watch, err);
    if (status == HF_OK && watch->window.count > 1)
        status = assess(watch, &past, err);
    for (bool goes_on = watch->window.count == HF_WINDOW_SIZE; status == HF_OK && goes_on;)
        status = move_window(&goes_on, watch, &past, err);
    discard_the_rest(watch);
    return status;
}

void hf_watch_trace(hf_watch *watch)
{
    hf_subject *subject = watch->pacer.subject;
    double seconds = fmax(usual_tracing_seconds, watch->interval.seconds);
    seconds = fmax(least_tracing_seconds, fmin(seconds, seconds_left(watch)));
    char *order = hf_format("%.0f %.*s", seconds * 1000,
                            HF_TEXT_ARGS(hf_sink_contents(&watch->assessment.probes)));
    hf_note("a holder keeps growing; tracing what fills it");
    subject->methods->start_tracing(subject, watch->assessment.thread, order);
    hf_free(order);

    hf_error err;
    hf_status status = HF_OK;
    bool is_stopping = false;
    double end_seconds = hf_now_seconds() + seconds + subject->plan->timeout_seconds;
    while (status == HF_OK && subject->is_tracing) {
        if (!is_stopping && !hf_subject_goes_on(subject)) {
            subject->methods->stop_tracing(subject);
            is_stopping = true;
        }
        if (hf_now_seconds() >= end_seconds || hf_interrupts_so_far().count > 1)
            status = hf_fail(&err, HF_IO, HF_NO_OFFSET, "the program did not answer");
        if (status == HF_OK && !is_stopping)
            status = hf_work_start(&watch->pacer.work, &err);
        if (status == HF_OK)
            status = hf_subject_step(subject, &err);
    }
    hf_work_stop(&watch->pacer.work);
    if (status != HF_OK)
        hf_warn(subject->warnings, "tracing failed: %s", err.message);
}
