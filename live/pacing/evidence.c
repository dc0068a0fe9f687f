/*
 * "No leak" needs evidence: all that matters was judged, work really ran, and the verdict is sure.
 */
#include "base/shell.h"
#include "live/pacing/observe.h"
#include "live/pacing/suite.h"
#include "record/program/gaps.h"

/* In bytes a second. A server whose timers only update its metrics allocates less than this. */
enum { OWN_WORK_BYTES = 1000000 };
enum { RUNS_FOR_ONE_FAILURE = 5 };

static hf_status fail_for_work(const hf_work *work, hf_stretch watched, hf_error *err)
{
    char *how_often = watched.runs > watched.failures
                          ? hf_format("in %u of %u runs", watched.failures, watched.runs)
                          : hf_format("each time");
    hf_error_set(err, HF_IO, HF_NO_OFFSET,
                 "--work failed %s, the last with status %d\nCheck the command. If it does its job "
                 "all the same, end it in `|| true`.",
                 how_often, work->failed_status);
    hf_free(how_often);
    return HF_IO;
}

/* Whether the process is a server that had no client, and does little work of its own. */
static bool is_uncalled_server(const hf_process_family *family, hf_stretch interval)
{
    bool is_server = false;
    int64_t visits = 0;
    for (size_t i = 0; i < family->processes.count; i++) {
        is_server |= family->processes.items[i]->is_server;
        visits += family->processes.items[i]->visits;
    }
    return is_server && visits == 0 &&
           (double)interval.allocated_bytes < OWN_WORK_BYTES * interval.seconds;
}

static const char *advice_on(const hf_work *work)
{
    return work->command
               ? "The --work command did not reach it. Check its address and port."
               : "A leak shows only while the program works. Use it meanwhile, or give its load, as in --work 'curl localhost:3000'.";
}

static bool fails_often(hf_stretch watched)
{
    return watched.failures * RUNS_FOR_ONE_FAILURE > watched.runs;
}

hf_status hf_check_load(const hf_work *work, const hf_process_family *family, hf_stretch watched,
                        hf_stretch interval, hf_error *err)
{
    if (fails_often(watched))
        return fail_for_work(work, watched, err);
    if (!work->command && is_uncalled_server(family, interval))
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "the program is a server, and no request came in %.0f s\n%s",
                       watched.seconds, advice_on(work));
    return HF_OK;
}

static hf_status check_work(const hf_observation *observation, hf_error *err)
{
    const hf_pacer *pacer = &observation->pacer;
    const hf_work *work = &observation->work;
    hf_stretch watched = hf_stretch_since(pacer->warm, observation->total);
    if (observation->end == HF_PACE_WORK_FAILS || fails_often(watched))
        return fail_for_work(work, watched, err);
    if (observation->end == HF_PACE_IDLE)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "nothing ran: the program was idle for %.0f s\n%s",
                       observation->total.seconds - pacer->mark.seconds, advice_on(work));
    return pacer->window.count == HF_WINDOW_SIZE
               ? hf_check_load(work, &observation->recorder->family, watched, pacer->interval, err)
               : HF_OK;
}

hf_status hf_fail_as_cut_short(const hf_recorder *recorder, hf_error *err)
{
    if (hf_interrupts_so_far().count)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "it was interrupted before the verdict was sure");
    if (recorder->ending.exit_status)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "the program failed, with status %d",
                       recorder->ending.exit_status);
    if (recorder->family.problem && !recorder->has_ended)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "%s", recorder->family.problem);
    hf_sink command = {0};
    hf_sink_puts(&command, recorder->command ? "" : " COMMAND");
    for (size_t i = 0; recorder->command && recorder->command[i]; i++) {
        hf_sink_putc(&command, ' ');
        hf_write_shell_word(&command, hf_text_of(recorder->command[i]), hf_users_shell());
    }
    hf_error_set(
        err, HF_IO, HF_NO_OFFSET,
        "the program ended too soon, before the verdict was sure\nIt must keep working for "
        "some 20 s. To see what a job holds at its largest, run: heapflame peak --%.*s",
        HF_TEXT_ARGS(hf_sink_contents(&command)));
    hf_sink_free(&command);
    return HF_IO;
}

/* A process that starts and ends during the run cannot leak, but one that stays must be judged. */
static hf_status check_latecomers(const hf_observation *observation, hf_error *err)
{
    const hf_threads *threads = &observation->recorder->family.threads;
    double staying_seconds = 2 * observation->pacer.interval.seconds;
    for (size_t i = 0; i < threads->count; i++) {
        const hf_thread *thread = threads->items[i];
        if (thread->has_ended || thread->snapshot_count >= HF_WINDOW_SIZE ||
            observation->total.seconds - thread->started_seconds < staying_seconds)
            continue;
        char *name = hf_thread_name(thread);
        hf_error_set(
            err, HF_IO, HF_NO_OFFSET,
            "%s, was not there for three snapshots\nAttach to the program once it has started all its parts, or give a longer --duration.",
            name);
        hf_free(name);
        return HF_IO;
    }
    return HF_OK;
}

hf_status hf_check_observation(const hf_observation *observation, hf_error *err)
{
    const hf_recorder *recorder = observation->recorder;
    if (hf_count_test_files(&recorder->family))
        return hf_check_suite(observation, err);
    hf_status status = hf_check_reach(recorder, err);
    if (status == HF_OK && !(recorder->has_ended && recorder->ending.exit_status &&
                             !hf_find_casualty(&recorder->family)))
        status = hf_check_family(&recorder->family, HF_WINDOW_SIZE, err);
    if (status == HF_OK)
        status = check_work(observation, err);
    if (status != HF_OK)
        return status;
    if (observation->end == HF_PACE_WAIT)
        return hf_fail_as_cut_short(recorder, err);
    if (!observation->assessment.thread)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "no process lived through three snapshots");
    if (observation->end == HF_PACE_OUT_OF_TIME)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "time ran out before the verdict was sure\nGive a longer --duration.");
    return observation->assessment.look.verdict == HF_SERIES_CLEAN
               ? check_latecomers(observation, err)
               : HF_OK;
}
