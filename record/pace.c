#include "record/pace.h"

#include "base/phase.h"

enum {
    IDLE_BYTES = 20000,        /* an idle server's timers allocate less in a whole stretch */
    QUIET_BYTES = 1000000,     /* a second; loading modules takes more */
    AMPLE_BYTES = 10000000,    /* for a stretch: 200 times the usual noise floor */
    SOARING_BYTES = 150000000, /* more than V8 adds to its young generation */
    STARTING_TURNOVER = 4,     /* starting up allocates less than this many times what it keeps */
    UNEVENNESS = 3,            /* by which a stretch may differ from its model */
};

static const double quiet_seconds = 1;
static const double least_starting_seconds = 3;
static const double most_starting_seconds = 10;
static const double first_work_seconds = 1;
static const double least_stretch_seconds = 2.5;
static const double usual_stretch_seconds = 5;
static const double retry_seconds = 1;

/* Measuring */

static hf_stretch totals(const hf_pacer *pacer)
{
    hf_stretch sum = {hf_now_seconds(), .runs = pacer->work.runs};
    for (size_t i = 0; i < pacer->subject->threads.count; i++) {
        const hf_thread *thread = &pacer->subject->threads.items[i];
        sum.allocated_bytes += thread->allocated_bytes;
        sum.heap_bytes += thread->has_ended ? 0 : HF_MAX(thread->heap_bytes, 0);
    }
    return sum;
}

void hf_begin_stretch(hf_pacer *pacer)
{
    pacer->mark = totals(pacer);
}

hf_stretch hf_stretch_so_far(const hf_pacer *pacer)
{
    hf_stretch now = totals(pacer);
    hf_stretch mark = pacer->mark;
    return (hf_stretch){now.seconds - mark.seconds, now.allocated_bytes - mark.allocated_bytes,
                        now.heap_bytes - mark.heap_bytes, now.runs - mark.runs};
}

bool hf_stretch_is_idle(hf_stretch stretch)
{
    return stretch.allocated_bytes < IDLE_BYTES;
}

/* Running */

typedef struct {
    hf_stretch least;     /* the program runs until it has done all of this, */
    double ample_seconds; /* or for this long, */
    hf_stretch ample;     /* or has done this in less time, */
    double most_seconds;  /* and is cut short here, unless it has been idle */
} goal;

static bool has_done(hf_stretch done, hf_stretch wanted)
{
    return done.seconds >= wanted.seconds && done.allocated_bytes >= wanted.allocated_bytes &&
           done.runs >= wanted.runs;
}

static bool is_reached(const hf_pacer *pacer, hf_stretch done, goal wanted)
{
    if (hf_stretch_is_idle(done))
        return done.seconds >= pacer->idle_seconds || hf_now_seconds() >= pacer->end_seconds;
    if (done.seconds >= wanted.most_seconds || done.heap_bytes >= SOARING_BYTES)
        return true;
    if (pacer->work.is_running || done.runs < wanted.least.runs)
        return false;
    return has_done(done, wanted.least) || done.seconds >= wanted.ample_seconds ||
           (wanted.ample.allocated_bytes && has_done(done, wanted.ample));
}

static hf_status step(hf_pacer *pacer, const char *activity, hf_error *err)
{
    if (!pacer->work.is_running) /* which may be writing to the terminal */
        hf_report_progress(activity, (uint64_t)hf_stretch_so_far(pacer).allocated_bytes, 0);
    hf_status status = hf_subject_step(pacer->subject, err);
    (void)hf_work_is_running(&pacer->work);
    return status;
}

static void hint_if_idle(hf_pacer *pacer, hf_stretch done)
{
    if (pacer->has_hinted || pacer->work.command || !hf_stretch_is_idle(done) ||
        done.seconds < usual_stretch_seconds)
        return;
    hf_note("the program is nearly idle: use it now, or give --work");
    pacer->has_hinted = true;
}

/* The work is repeated whole, so that no snapshot falls in the middle of it. */
static hf_status run_until(hf_pacer *pacer, goal wanted, hf_error *err)
{
    hf_status status = hf_subject_step(pacer->subject, err); /* for what it did meanwhile */
    while (status == HF_OK && hf_subject_goes_on(pacer->subject)) {
        hf_stretch done = hf_stretch_so_far(pacer);
        if (is_reached(pacer, done, wanted))
            break;
        hint_if_idle(pacer, done);
        if (!pacer->work.is_running)
            status = hf_work_start(&pacer->work, err);
        if (status == HF_OK)
            status = step(pacer, "watching; it has allocated", err);
    }
    hf_work_stop(&pacer->work);
    return status;
}

hf_status hf_run_enough(hf_pacer *pacer, double pause_seconds, double most_seconds, hf_error *err)
{
    double seconds = HF_MAX(least_stretch_seconds, pause_seconds);
    goal wanted = {{seconds, AMPLE_BYTES, .runs = pacer->work.command != NULL},
                   .ample_seconds = HF_MAX(seconds, usual_stretch_seconds),
                   .most_seconds = most_seconds};
    return run_until(pacer, wanted, err);
}

hf_status hf_run_like(hf_pacer *pacer, hf_stretch model, double most_seconds, hf_error *err)
{
    /* Readings miss what is collected between them, so they only tell large differences. */
    goal wanted = {{model.seconds, .allocated_bytes = model.allocated_bytes / 3 * 2},
                   model.seconds * UNEVENNESS,
                   {least_stretch_seconds, .allocated_bytes = model.allocated_bytes * UNEVENNESS},
                   most_seconds};
    if (model.runs)
        wanted = (goal){{.runs = model.runs}, .most_seconds = most_seconds};
    return run_until(pacer, wanted, err);
}

/* Warming up */

/* It is quiet, or mostly makes garbage, or has had time enough, not counting waits for a CPU. */
static bool has_started(const hf_thread *thread)
{
    double now_seconds = hf_now_seconds();
    double age_seconds = now_seconds - thread->started_seconds - thread->starved_seconds;
    if (thread->has_ended || age_seconds >= most_starting_seconds)
        return true;
    if (thread->heard_seconds - thread->starved_seconds - thread->stirred_at >= quiet_seconds)
        return true;
    return age_seconds >= least_starting_seconds && thread->used_bytes > 0 &&
           thread->allocated_bytes / STARTING_TURNOVER >= thread->used_bytes;
}

/* Notes when each thread last allocated much, by a clock that stands while it is starved. */
static bool all_have_started(hf_subject *subject)
{
    bool all = hf_subject_has_threads(subject);
    for (size_t i = 0; i < subject->threads.count; i++) {
        hf_thread *thread = &subject->threads.items[i];
        if (thread->stirred_at == 0 ||
            thread->allocated_bytes - thread->stirred_bytes >= QUIET_BYTES) {
            thread->stirred_at = thread->heard_seconds - thread->starved_seconds;
            thread->stirred_bytes = thread->allocated_bytes;
        }
        all &= has_started(thread);
    }
    return all;
}

/* A command may build first, so the time counts from when Node is there. */
static hf_status await_start(hf_pacer *pacer, double most_seconds, hf_error *err)
{
    hf_subject *subject = pacer->subject;
    hf_status status = HF_OK;
    while (status == HF_OK && hf_subject_goes_on(subject) && !all_have_started(subject) &&
           hf_now_seconds() < pacer->end_seconds &&
           !(hf_subject_has_threads(subject) &&
             hf_now_seconds() - subject->threads.items[0].started_seconds >= most_seconds))
        status = step(pacer, "starting; it has allocated", err);
    return status;
}

/* The work may fail at first, while a server does not listen yet. */
static hf_status await_working(hf_pacer *pacer, double most_seconds, hf_error *err)
{
    hf_work *work = &pacer->work;
    hf_status status = HF_OK;
    double next_seconds = 0;
    while (status == HF_OK && hf_subject_goes_on(pacer->subject) && work->runs == work->failures) {
        double seconds = hf_stretch_so_far(pacer).seconds;
        if (!work->is_running && work->failures &&
            seconds >= HF_MIN(most_seconds, pacer->idle_seconds))
            return hf_fail(err, HF_IO, HF_NO_OFFSET,
                           "--work failed each time, the last with status %d\nCheck the command. "
                           "If it does its job all the same, end it in `|| true`.",
                           work->failed_status);
        if (seconds >= most_seconds && !work->failures)
            break;
        if (work->is_running)
            next_seconds = seconds + retry_seconds;
        else if (seconds >= next_seconds)
            status = hf_work_start(work, err);
        if (status == HF_OK)
            status = step(pacer, "warming up; it has allocated", err);
        if (hf_now_seconds() >= pacer->end_seconds)
            hf_work_stop(work);
    }
    work->runs -= work->failures;
    work->failures = 0;
    return status;
}

hf_status hf_warm_up(hf_pacer *pacer, hf_error *err)
{
    double most_seconds = (pacer->end_seconds - hf_now_seconds()) / 4;
    hf_begin_stretch(pacer);
    hf_status status = pacer->subject->was_running ? HF_OK : await_start(pacer, most_seconds, err);
    hf_begin_stretch(pacer);
    if (status == HF_OK && pacer->work.command)
        status = await_working(pacer, most_seconds, err);
    /* The first requests load code and fill tables, which is growth but no leak. */
    goal wanted = {
        {.seconds = first_work_seconds}, first_work_seconds, .most_seconds = most_seconds / 2};
    if (status == HF_OK)
        status = run_until(pacer, wanted, err);
    hf_work_stop(&pacer->work);
    return status;
}
