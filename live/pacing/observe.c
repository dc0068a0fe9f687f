#include "live/pacing/observe.h"

#include "base/phase.h"
#include "base/units.h"
#include "live/pacing/suite.h"
#include "record/process/readings.h"
#include "record/process/signs.h"
#include "record/program/gaps.h"
#include "record/program/relatives.h"

#include <inttypes.h>

/* A fast machine would fill a browser's console, of 1,000 messages, before it was seen to grow. */
enum { AMPLE_PAGE_ROUNDS = 50 };

static const double hinting_seconds = 5;

static hf_progress progress_of(hf_observation *observation)
{
    const hf_recorder *recorder = observation->recorder;
    const hf_threads *threads = &recorder->family.threads;
    hf_progress now = {.is_working = hf_work_is_running(&observation->work),
                       .has_started = !hf_awaits_relative(recorder)};
    now.total =
        (hf_stretch){hf_now_seconds(), .runs = observation->work.runs, observation->work.failures};
    for (size_t i = 0; i < threads->count; i++) {
        const hf_thread *thread = threads->items[i];
        now.total.allocated_bytes += thread->allocated_bytes;
        if (thread->has_ended)
            continue;
        now.total.heap_bytes += thread->heap_bytes;
        now.has_node = true;
        now.has_started &= hf_thread_has_started(thread);
        now.is_blocked |= hf_thread_is_blocked(thread) && !hf_thread_awaits_process(thread);
    }
    now.has_started = recorder->was_running || (now.has_started && now.has_node);
    return now;
}

void hf_discard_round(const hf_process_family *family, uint32_t round)
{
    for (size_t i = 0; round && i < family->threads.count; i++)
        hf_discard_snapshot(family->threads.items[i], round);
}

/* A process that leaks may die of it, and its healthy siblings must not then give the verdict. */
static bool is_worth_keeping(const hf_observation *observation)
{
    const hf_process_family *family = &observation->recorder->family;
    const hf_thread *culprit = observation->assessment.thread;
    if (observation->assessment.look.verdict != HF_SERIES_CLEAN)
        return hf_has_snapshot(culprit, family->round) || !culprit->has_ended;
    for (size_t i = 0; i < family->threads.count; i++)
        if (hf_has_snapshot(family->threads.items[i], family->round))
            return true;
    return false;
}

/* It also puts the interval's rounds into the request, for the final answer. */
static hf_status assess(hf_observation *observation, hf_error *err)
{
    const hf_pacer *pacer = &observation->pacer;
    hf_series_request *series = &observation->request->series;
    if (series->is_of_page)
        series->iterations = (hf_given_integer){true, HF_MAX(pacer->interval.runs, 1)};
    return hf_assess(&observation->assessment, &observation->recorder->family, &pacer->window,
                     observation->request, err);
}

/* More snapshots would only put off the examination of that memory. */
static bool grows_outside(const hf_assessment *found)
{
    if (!found->thread || found->probes.length)
        return false;
    hf_suspicion signs = hf_suspicion_of(found->thread->process);
    return signs.rate || signs.gains_threads;
}

static hf_status take_snapshot(bool *is_taken, hf_observation *observation, hf_error *err)
{
    hf_recorder *recorder = observation->recorder;
    hf_pacer *pacer = &observation->pacer;
    hf_work_stop(&observation->work);
    hf_stretch before = progress_of(observation).total;
    hf_stretch done = hf_stretch_since(pacer->mark, before);
    if (recorder->family.round == 0)
        hf_note("snapshot 1");
    else
        hf_note("snapshot %" PRIu32 ", after %.1f s in which it allocated at least %s",
                recorder->family.round + 1, done.seconds, hf_bytes_text(done.allocated_bytes).text);
    hf_note_signs(&recorder->family, false);
    hf_status status = hf_recorder_snapshot(recorder, HF_STAGED_SNAPSHOT, err);
    hf_note_signs(&recorder->family, true);
    *is_taken = status == HF_OK && !hf_interrupts_so_far().count && is_worth_keeping(observation);
    if (!*is_taken) {
        hf_discard_round(&recorder->family, recorder->family.round);
        return status;
    }
    hf_discard_round(&recorder->family, hf_pacer_add(pacer, recorder->family.round, before,
                                                     progress_of(observation).total));
    if (pacer->window.count < HF_WINDOW_SIZE)
        return HF_OK;
    status = assess(observation, err);
    observation->assessment.look.grows_outside = grows_outside(&observation->assessment);
    hf_pacer_judge(pacer, observation->assessment.look);
    return status == HF_OK ? hf_recorder_refresh(recorder, err) : status;
}

static hf_status let_it_run(hf_observation *observation, hf_pace pace, hf_progress now,
                            hf_error *err)
{
    const hf_pacer *pacer = &observation->pacer;
    hf_stretch done = hf_stretch_since(pacer->mark, now.total);
    if (!observation->has_hinted && pacer->phase == HF_RUNNING && !pacer->has_work &&
        hf_stretch_is_idle(done) && done.seconds >= hinting_seconds) {
        hf_note("the program is nearly idle: use it now, or give --work");
        observation->has_hinted = true;
    }
    hf_status status = pace == HF_PACE_RUN ? hf_work_start(&observation->work, err) : HF_OK;
    if (!observation->work.is_running) /* which may be writing to the terminal */
        hf_report_progress(pacer->window.count ? "watching; it has allocated"
                                               : "warming up; it has allocated",
                           (uint64_t)done.allocated_bytes, 0);
    return status == HF_OK ? hf_recorder_step(observation->recorder, HF_NO_SOCKET, err) : status;
}

/* Two snapshots of a process that has just started would make it a suspect. */
static void discard_the_rest(const hf_observation *observation)
{
    const hf_process_family *family = &observation->recorder->family;
    const hf_window *window = &observation->pacer.window;
    for (size_t i = 0; i < family->threads.count; i++) {
        hf_thread *thread = family->threads.items[i];
        if (hf_thread_fills(thread, window))
            continue;
        for (size_t j = 0; j < window->count; j++)
            hf_discard_snapshot(thread, window->rounds[j]);
    }
}

hf_status hf_observe(hf_observation *observation, double duration_seconds, hf_error *err)
{
    hf_recorder *recorder = observation->recorder;
    hf_pacer *pacer = &observation->pacer;
    uint32_t ample_runs = observation->request->series.is_of_page ? AMPLE_PAGE_ROUNDS : 0;
    *pacer = hf_pacer_start(
        (hf_pace_options){observation->work.command != NULL, duration_seconds, ample_runs},
        progress_of(observation).total);
    hf_note("waiting for the program to warm up");
    hf_status status = HF_OK;
    for (bool goes_on = true; status == HF_OK && goes_on;) {
        if (hf_count_test_files(&recorder->family)) {
            status = hf_observe_suite(observation, err);
            break;
        }
        hf_progress now = progress_of(observation);
        hf_pace pace = hf_pacer_next(pacer, now);
        observation->total = now.total;
        observation->end = pace >= HF_PACE_SURE ? pace : HF_PACE_WAIT;
        if (pace >= HF_PACE_SURE || !hf_recorder_goes_on(recorder) ||
            hf_find_casualty(&recorder->family))
            break;
        status = pace == HF_PACE_SNAPSHOT ? take_snapshot(&goes_on, observation, err)
                                          : let_it_run(observation, pace, now, err);
    }
    hf_work_stop(&observation->work);
    if (status == HF_OK && pacer->window.count == 2)
        status = assess(observation, err);
    discard_the_rest(observation);
    return status;
}
