#include "record/program/recorder.h"

#include "base/phase.h"
#include "record/captures/capture.h"
#include "record/process/events.h"
#include "record/process/readings.h"
#include "record/program/attach.h"
#include "record/program/gaps.h"
#include "record/program/launch.h"
#include "record/program/relatives.h"
#include "record/program/saving.h"

/*
 * The least wait for an answer. A thread may have been silent for long only because we asked it
 * nothing.
 */
static const double least_patience_seconds = 1;

hf_status hf_recorder_open(hf_recorder *out, const hf_whereabouts *whereabouts,
                           const hf_record_plan *plan, const char *staging, hf_warnings *warnings,
                           hf_error *err)
{
    *out =
        (hf_recorder){.family = {plan, staging, warnings, .is_ours = whereabouts->command != NULL}};
    out->command = whereabouts->command;
    return whereabouts->command ? hf_launch(out, whereabouts->command, err)
                                : hf_attach(out, whereabouts, err);
}

void hf_recorder_clear(hf_recorder *recorder)
{
    hf_process_family_clear(&recorder->family);
    hf_free(recorder->relatives.items);
}

bool hf_recorder_goes_on(const hf_recorder *recorder)
{
    return !recorder->has_ended && hf_interrupts_so_far().count == 0;
}

/* Stepping */

typedef HF_ARRAY(int) socket_list;

static socket_list sockets_of(const hf_recorder *recorder)
{
    socket_list sockets = {0};
    if (recorder->scripts.folder)
        HF_PUSH(&sockets, recorder->scripts.listener);
    for (size_t i = 0; i < recorder->family.processes.count; i++)
        if (recorder->family.processes.items[i]->is_connected)
            HF_PUSH(&sockets,
                    recorder->family.processes.items[i]->link.inspector.carrier.connection.socket);
    return sockets;
}

static void wait_for_news(const hf_recorder *recorder, int other_socket)
{
    socket_list sockets = sockets_of(recorder);
    if (other_socket != HF_NO_SOCKET)
        HF_PUSH(&sockets, other_socket);
    hf_system_wait(sockets.items, sockets.count);
    hf_free(sockets.items);
}

bool hf_recorder_wait_briefly(const hf_recorder *recorder)
{
    socket_list sockets = sockets_of(recorder);
    bool has_news = hf_system_wait_briefly(sockets.items, sockets.count);
    hf_free(sockets.items);
    return has_news;
}

static void lose(hf_recorder *recorder, hf_process *process, hf_error *why)
{
    hf_process_family *family = &recorder->family;
    bool is_target = !family->is_ours && process == family->processes.items[0];
    if (why->status == HF_TRUNCATED && process->lost_snapshot)
        hf_error_set(
            why, HF_IO, HF_NO_OFFSET,
            "the program went away during a snapshot, which is lost\nA snapshot takes many "
            "times the heap's size. Take it while the heap is smaller, or raise the program's memory limit.");
    else if (why->status == HF_TRUNCATED && is_target)
        hf_error_set(why, HF_IO, HF_NO_OFFSET,
                     "the program went away before the recording was complete\n"
                     "End the recording first, with --duration or Ctrl-C.");
    if (is_target && family->failure.status == HF_OK) {
        family->failure = *why;
        if (recorder->address)
            hf_error_in(&family->failure, recorder->address);
    } else if (why->status != HF_TRUNCATED && !process->has_left && !family->is_closing) {
        hf_family_note_problem(family, why->message);
    }
    hf_process_end(process);
}

static void listen_to(hf_recorder *recorder, hf_process *process)
{
    hf_inspector *inspector = &process->link.inspector;
    hf_error why;
    hf_status status = hf_inspector_receive(inspector, &why);
    /* An agent may be silent for as long as its program is blocked, or writes a snapshot. */
    if (status == HF_OK && !process->has_agent && inspector->unanswered.count)
        status = hf_check_patience(inspector->heard_seconds, recorder->family.plan->timeout_seconds,
                                   &why);
    if (status != HF_OK)
        lose(recorder, process, &why);
}

hf_status hf_recorder_catch_up(hf_recorder *recorder, hf_error *err)
{
    hf_process_family *family = &recorder->family;
    if (family->is_ours)
        hf_launch_step(recorder);
    for (size_t i = 0; i < family->processes.count; i++) {
        hf_process *process = family->processes.items[i];
        if (process->is_connected)
            listen_to(recorder, process);
        if (!process->has_ended)
            hf_process_read(process);
        if (!process->has_ended && process->threads.count)
            hf_save_what_is_due(process);
        if (process->has_ended && process->direct)
            hf_save_last_look(process);
    }
    hf_follow_relatives(recorder);
    recorder->has_ended |=
        family->is_ours ? hf_launch_has_ended(recorder) : family->processes.items[0]->has_ended;
    if (family->failure.status != HF_OK)
        *err = family->failure;
    return family->failure.status;
}

hf_status hf_recorder_step(hf_recorder *recorder, int other_socket, hf_error *err)
{
    wait_for_news(recorder, other_socket);
    return hf_recorder_catch_up(recorder, err);
}

/* Snapshots */

static bool is_fresh(const hf_thread *thread, double since_seconds)
{
    return thread->has_ended || !thread->process->is_connected ||
           (thread->heard_seconds >= since_seconds && thread->has_baseline &&
            !thread->owes_end_row);
}

/* One that has not answered since then and is worth waiting for, or NULL. */
static hf_thread *awaited_thread(const hf_process_family *family, double since_seconds,
                                 bool awaits_blocked)
{
    for (size_t i = 0; i < family->threads.count; i++) {
        hf_thread *thread = family->threads.items[i];
        if (is_fresh(thread, since_seconds) || thread->is_silent)
            continue;
        hf_thread_read(thread);
        bool needs_answer = awaits_blocked && thread->process->capture != &hf_direct_capture &&
                            family->plan->capture != HF_CAPTURE_DIRECT &&
                            !hf_thread_awaits_process(thread);
        if (needs_answer || !hf_thread_is_blocked(thread) ||
            hf_now_seconds() - since_seconds < least_patience_seconds)
            return thread;
    }
    return NULL;
}

static hf_status await_readings(hf_recorder *recorder, double since_seconds, bool awaits_blocked,
                                hf_error *err)
{
    hf_status status = HF_OK;
    bool has_said = false;
    for (hf_thread *thread = NULL;
         status == HF_OK && hf_recorder_goes_on(recorder) &&
         (thread = awaited_thread(&recorder->family, since_seconds, awaits_blocked));) {
        double waited_seconds = hf_now_seconds() - since_seconds;
        thread->is_silent = waited_seconds >= recorder->family.plan->timeout_seconds;
        if (!has_said && waited_seconds > 2 * least_patience_seconds &&
            hf_thread_is_blocked(thread)) {
            char *name = hf_thread_name(thread);
            hf_note("waiting for %s, which is blocked in native code", name);
            hf_free(name);
            has_said = true;
        }
        status = hf_recorder_step(recorder, HF_NO_SOCKET, err);
    }
    return status;
}

hf_status hf_recorder_refresh(hf_recorder *recorder, hf_error *err)
{
    double since_seconds = hf_now_seconds();
    hf_status status = hf_recorder_catch_up(recorder, err);
    return status == HF_OK ? await_readings(recorder, since_seconds, false, err) : status;
}

/*
 * `record` still wants what is under way after a first interrupt, and `diagnose` answers at once.
 */
static bool is_abandoned(const hf_recorder *recorder)
{
    return hf_interrupts_so_far().count >
           (recorder->family.plan->mode == HF_RECORD_DIAGNOSIS ? 0 : 1);
}

static void note_miss(hf_thread *thread)
{
    thread->missed_snapshot = true;
    char *name = hf_thread_name(thread);
    hf_warn(thread->process->family->warnings, "%s missed a snapshot: %s", name,
            hf_cause_of_miss(thread));
    hf_free(name);
}

/* The threads are all of one process. */
static hf_status snapshot_threads(hf_recorder *recorder, const hf_threads *threads,
                                  hf_staged_type type, double since_seconds, hf_error *err)
{
    hf_process *process = threads->items[0]->process;
    hf_status status = hf_choose_capture(process, err);
    if (status != HF_OK)
        return status;
    hf_threads wanted = {0};
    hf_threads ready = {0};
    for (size_t i = 0; i < threads->count; i++) {
        hf_thread *thread = threads->items[i];
        bool is_ready = process->capture == &hf_direct_capture || is_fresh(thread, since_seconds);
        if (!thread->has_ended && is_ready)
            HF_PUSH(&ready, thread);
        if (is_ready ||
            (thread->started_seconds < since_seconds && !hf_thread_awaits_process(thread)))
            HF_PUSH(&wanted, thread);
    }
    while (status == HF_OK && hf_is_saving(process) && !is_abandoned(recorder)) /* a checkpoint */
        status = hf_recorder_step(recorder, HF_NO_SOCKET, err);
    hf_count_visits(process);
    hf_log_memory(process, HF_MEMORY_SNAPSHOT_START);
    if (!process->has_ended && ready.count)
        process->capture->take(process, &ready, type);
    while (status == HF_OK && hf_is_saving(process) && !is_abandoned(recorder))
        status = hf_recorder_step(recorder, HF_NO_SOCKET, err);
    hf_log_memory(process, HF_MEMORY_SNAPSHOT_END);
    for (size_t i = 0; status == HF_OK && type == HF_STAGED_SNAPSHOT &&
                       hf_recorder_goes_on(recorder) && i < wanted.count;
         i++)
        if (!wanted.items[i]->has_ended &&
            !hf_has_snapshot(wanted.items[i], recorder->family.round))
            note_miss(wanted.items[i]);
    hf_free(wanted.items);
    hf_free(ready.items);
    return status;
}

hf_status hf_recorder_snapshot(hf_recorder *recorder, hf_staged_type type, hf_error *err)
{
    hf_process_family *family = &recorder->family;
    double since_seconds = hf_now_seconds();
    hf_status status = await_readings(recorder, since_seconds, true, err);
    family->round++;
    for (size_t i = 0, count = family->processes.count;
         status == HF_OK && hf_recorder_goes_on(recorder) && i < count; i++) {
        hf_process *process = family->processes.items[i];
        if (process->threads.count && !process->has_ended && !process->has_left)
            status = snapshot_threads(recorder, &process->threads, type, since_seconds, err);
    }
    return status == HF_OK ? hf_recorder_refresh(recorder, err) : status;
}

hf_status hf_recorder_snapshot_thread(hf_recorder *recorder, hf_thread *thread, hf_error *err)
{
    double since_seconds = hf_now_seconds();
    hf_status status = hf_recorder_refresh(recorder, err);
    recorder->family.round++;
    if (status != HF_OK || !hf_recorder_goes_on(recorder) || thread->has_ended)
        return status;
    return snapshot_threads(recorder, &(hf_threads){.items = &thread, .count = 1},
                            HF_STAGED_SNAPSHOT, since_seconds, err);
}

/* Closing */

hf_status hf_recorder_close(hf_recorder *recorder, hf_status status, hf_error *err)
{
    hf_process_family *family = &recorder->family;
    hf_error later; /* the first failure is the one to tell */
    /* After an interrupt, the program's own handlers decide when a recording ends. */
    while (recorder->is_running && hf_interrupts_so_far().count &&
           family->plan->mode != HF_RECORD_DIAGNOSIS)
        (void)hf_recorder_step(recorder, HF_NO_SOCKET, &later);

    /* Descendants may outlive the child. They are recorded as they are now. */
    family->is_closing = true;
    while (status == HF_OK && family->plan->mode != HF_RECORD_DIAGNOSIS &&
           hf_family_has_threads(family) && !hf_is_impatient(recorder)) {
        for (size_t i = 0; i < family->processes.count; i++)
            hf_process_leave(family->processes.items[i]);
        status = hf_recorder_catch_up(recorder, err);
        if (status == HF_OK && hf_family_has_threads(family))
            wait_for_news(recorder, HF_NO_SOCKET);
    }
    family->saves_no_more = true;
    if (family->is_ours)
        hf_launch_stop(recorder);
    for (size_t i = 0; i < family->processes.count; i++)
        hf_process_end(family->processes.items[i]);
    return status;
}
