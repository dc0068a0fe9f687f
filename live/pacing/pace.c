#include "live/pacing/pace.h"

enum {
    IDLE_BYTES = 20000,        /* an idle server's timers allocate less in a whole stretch */
    AMPLE_BYTES = 10000000,    /* for a stretch: 200 times the usual noise floor */
    SOARING_BYTES = 150000000, /* more than V8 adds to its young generation */
    UNEVENNESS = 3,            /* by which a stretch may differ from its model */
};

/* Unless the user gives a duration: */
static const double usual_seconds = 120;
static const double slow_growth_seconds = 360;
static const double usual_idle_seconds = 20;

static const double first_work_seconds = 1;
static const double least_stretch_seconds = 2.5;
static const double usual_stretch_seconds = 5;
static const double retry_seconds = 1;

hf_stretch hf_stretch_since(hf_stretch mark, hf_stretch total)
{
    return (hf_stretch){total.seconds - mark.seconds, total.allocated_bytes - mark.allocated_bytes,
                        total.heap_bytes - mark.heap_bytes, total.runs - mark.runs,
                        total.failures - mark.failures};
}

bool hf_stretch_is_idle(hf_stretch stretch)
{
    return stretch.allocated_bytes < IDLE_BYTES;
}

hf_pacer hf_pacer_start(hf_pace_options options, hf_stretch total)
{
    bool is_given = options.duration_seconds > 0;
    double seconds = is_given ? options.duration_seconds : usual_seconds;
    return (hf_pacer){
        options.has_work,
        HF_STARTING,
        .end_seconds = total.seconds + seconds,
        .slow_end_seconds = total.seconds + (is_given ? seconds : slow_growth_seconds),
        .idle_seconds = is_given ? seconds : usual_idle_seconds,
        .warming_seconds = seconds / 4,
        .mark = total,
        .ample_runs = options.ample_runs,
        .move = HF_MOVE_SLIDE,
    };
}

/* Goals */

/* The first requests load code and fill tables, which is growth but no leak. */
static hf_goal first_work(const hf_pacer *pacer)
{
    return (hf_goal){{.seconds = first_work_seconds},
                     first_work_seconds,
                     .most_seconds = pacer->warming_seconds / 2};
}

/*
 * An interval lasts until a leak would show. If a snapshot pauses the program for long, the
 * interval is longer too.
 */
static hf_goal first_interval(const hf_pacer *pacer, double pause_seconds)
{
    double seconds = HF_MAX(least_stretch_seconds, pause_seconds);
    return (hf_goal){{seconds, AMPLE_BYTES, .runs = pacer->has_work},
                     .ample_seconds = HF_MAX(seconds, usual_stretch_seconds),
                     .ample.runs = pacer->ample_runs,
                     .most_seconds = (pacer->end_seconds - pacer->mark.seconds) / 2};
}

/* Readings miss what is collected between them, so they only tell large differences. */
static hf_goal interval_like(hf_stretch model, double most_seconds)
{
    if (model.runs)
        return (hf_goal){{.runs = model.runs}, .most_seconds = most_seconds};
    return (hf_goal){{model.seconds, .allocated_bytes = model.allocated_bytes / 3 * 2},
                     model.seconds * UNEVENNESS,
                     {least_stretch_seconds, .allocated_bytes = model.allocated_bytes * UNEVENNESS},
                     most_seconds};
}

static bool has_done(hf_stretch done, hf_stretch wanted)
{
    return done.seconds >= wanted.seconds && done.allocated_bytes >= wanted.allocated_bytes &&
           done.runs >= wanted.runs;
}

/* The work is repeated whole, so that no snapshot falls in the middle of it. */
static bool is_reached(hf_goal goal, hf_stretch done, bool is_working)
{
    if (done.seconds >= goal.most_seconds || done.heap_bytes >= SOARING_BYTES)
        return true;
    if (is_working || done.runs < goal.least.runs)
        return false;
    return has_done(done, goal.least) || done.seconds >= goal.ample_seconds ||
           ((goal.ample.allocated_bytes || goal.ample.runs) && has_done(done, goal.ample));
}

/* The phases */

static hf_pace while_starting(hf_pacer *pacer, hf_progress now)
{
    if (!now.has_node)
        pacer->mark = now.total;
    if (!now.has_started && now.total.seconds < pacer->end_seconds &&
        now.total.seconds - pacer->mark.seconds < pacer->warming_seconds)
        return HF_PACE_WAIT;
    pacer->phase = pacer->has_work ? HF_TRYING_WORK : HF_RUNNING;
    pacer->mark = pacer->warm = now.total;
    pacer->goal = first_work(pacer);
    return HF_PACE_RUN;
}

/* The work may fail at first, while a server does not listen yet. */
static hf_pace while_trying_work(hf_pacer *pacer, hf_progress now)
{
    hf_stretch done = hf_stretch_since(pacer->mark, now.total);
    bool is_late = now.total.seconds >= pacer->end_seconds;
    if (done.runs > done.failures || (!done.failures && done.seconds >= pacer->warming_seconds)) {
        pacer->phase = HF_RUNNING;
        pacer->warm = now.total;
        return HF_PACE_WAIT;
    }
    if (is_late ||
        (!now.is_working && done.seconds >= HF_MIN(pacer->warming_seconds, pacer->idle_seconds)))
        return HF_PACE_WORK_FAILS;
    if (!now.is_working && now.total.seconds < pacer->retry_seconds)
        return HF_PACE_WAIT;
    pacer->retry_seconds = now.total.seconds + retry_seconds;
    return HF_PACE_RUN;
}

static hf_pace while_running(const hf_pacer *pacer, hf_progress now)
{
    hf_stretch done = hf_stretch_since(pacer->mark, now.total);
    if (!hf_stretch_is_idle(done))
        return is_reached(pacer->goal, done, now.is_working) ? HF_PACE_SNAPSHOT : HF_PACE_RUN;
    if (done.seconds < pacer->idle_seconds && now.total.seconds < pacer->end_seconds)
        return HF_PACE_RUN;
    return now.is_blocked ? HF_PACE_SNAPSHOT : HF_PACE_IDLE;
}

hf_pace hf_pacer_next(hf_pacer *pacer, hf_progress now)
{
    if (pacer->move == HF_MOVE_STOP || pacer->move == HF_MOVE_GIVE_UP)
        return pacer->move == HF_MOVE_STOP ? HF_PACE_SURE : HF_PACE_OUT_OF_TIME;
    if (pacer->phase == HF_STARTING)
        return while_starting(pacer, now);
    return pacer->phase == HF_TRYING_WORK ? while_trying_work(pacer, now)
                                          : while_running(pacer, now);
}

/* The window */

uint32_t hf_pacer_add(hf_pacer *pacer, uint32_t round, hf_stretch before, hf_stretch after)
{
    hf_window *window = &pacer->window;
    hf_stretch done = hf_stretch_since(pacer->mark, before);
    double pause_seconds = after.seconds - before.seconds;
    pacer->ran_seconds += done.seconds;
    pacer->end_seconds += pause_seconds;
    pacer->slow_end_seconds += pause_seconds;
    pacer->mark = after; /* the program runs on while the snapshots are judged */

    uint32_t dropped_round = 0;
    if (window->count == HF_WINDOW_SIZE) {
        size_t dropped = pacer->move == HF_MOVE_WIDEN;
        dropped_round = window->rounds[dropped];
        for (size_t i = dropped + 1; i < HF_WINDOW_SIZE; i++) {
            window->rounds[i - 1] = window->rounds[i];
            window->ran_seconds[i - 1] = window->ran_seconds[i];
        }
        window->count--;
    }
    window->ran_seconds[window->count] = pacer->ran_seconds;
    window->rounds[window->count++] = round;
    if (window->count == 1)
        pacer->goal = first_interval(pacer, pause_seconds);
    if (window->count == 2) {
        pacer->interval = done;
        pacer->goal = interval_like(done, pacer->end_seconds - after.seconds);
    }
    return dropped_round;
}

void hf_pacer_judge(hf_pacer *pacer, hf_look seen)
{
    const hf_look *last = &pacer->look;
    bool is_first = last->agreeing_looks == 0;
    seen.earlier_looks = is_first ? 0 : last->earlier_looks + 1;
    seen.agreeing_looks = !is_first && seen.verdict == last->verdict ? last->agreeing_looks + 1 : 1;
    seen.last_move = is_first ? HF_MOVE_STOP : pacer->move;
    seen.interval_seconds = pacer->interval.seconds;
    seen.seconds_before = pacer->window.ran_seconds[0];
    seen.seconds_left = pacer->end_seconds - pacer->mark.seconds;
    seen.seconds_for_slow_growth = pacer->slow_end_seconds - pacer->mark.seconds;
    pacer->look = seen;

    pacer->move = hf_choose_move(&seen).move;
    if (pacer->move == HF_MOVE_WIDEN) {
        hf_stretch *interval = &pacer->interval;
        *interval = (hf_stretch){2 * interval->seconds, 2 * interval->allocated_bytes,
                                 .runs = 2 * interval->runs};
    }
    /* The time spent following slow growth does not count against the usual limit. */
    if (seen.widening > 0)
        pacer->end_seconds =
            HF_MIN(pacer->slow_end_seconds, pacer->end_seconds + pacer->interval.seconds);
    pacer->goal = interval_like(
        pacer->interval, HF_MAX(pacer->end_seconds - pacer->mark.seconds, pacer->interval.seconds));
}
