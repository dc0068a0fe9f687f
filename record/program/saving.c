#include "record/program/saving.h"

#include "base/phase.h"
#include "record/captures/capture.h"
#include "record/process/collections.h"
#include "record/process/readings.h"

#include <inttypes.h>

/* Each checkpoint costs a full collection, so the steps grow with the heap. */
static const double checkpoint_growth = 1.4;
static const double leaving_patience_seconds = 3;

bool hf_is_saving(const hf_process *process)
{
    for (size_t i = 0; i < process->threads.count; i++)
        if (process->threads.items[i]->file.path)
            return true;
    return false;
}

/* Saves the profile so far, for a process that may have no chance to at its end. */
static void checkpoint_if_due(hf_thread *thread)
{
    if (thread->file.path || thread->process->is_being_copied || thread->has_last_recording ||
        thread->used_bytes < thread->checkpoint_bytes)
        return;
    if (thread->checkpoint_bytes)
        hf_take_profile(thread, HF_STAGED_CHECKPOINT);
    thread->checkpoint_bytes = (int64_t)((double)thread->used_bytes * checkpoint_growth);
}

static bool needs_last_recording(const hf_thread *thread)
{
    const hf_process_family *family = thread->process->family;
    hf_record_mode mode = family->plan->mode;
    return !thread->has_last_recording && !family->saves_no_more && mode != HF_RECORD_DIAGNOSIS &&
           (mode != HF_RECORD_SERIES || thread->snapshot_count == 0);
}

static void save_last_recording(hf_thread *thread)
{
    hf_process *process = thread->process;
    hf_record_mode mode = process->family->plan->mode;
    hf_error why;
    thread->has_last_recording = true;
    if (mode == HF_RECORD_PROFILE)
        hf_take_profile(thread, HF_STAGED_PROFILE);
    else if (hf_choose_capture(process, &why) != HF_OK)
        hf_family_note_problem(process->family, why.message);
    else
        process->capture->take(process, &(hf_threads){.items = &thread, .count = 1},
                               mode == HF_RECORD_TIMELINE ? HF_STAGED_TIMELINE
                                                          : HF_STAGED_SNAPSHOT);
}

/* A recording is asked for only after an answer, since a blocked thread would hold all up. */
static bool is_ready_to_go(hf_thread *thread, bool may_save)
{
    const hf_process *process = thread->process;
    if (!needs_last_recording(thread))
        return !thread->file.path || process->family->saves_no_more;
    if (process->is_being_copied)
        return false;
    bool has_answered = !process->is_connected || thread->heard_seconds >= thread->leaving_seconds;
    if (has_answered && may_save && !thread->file.path)
        save_last_recording(thread);
    if (has_answered)
        return false;
    hf_thread_read(thread);
    /* The silence of a main thread that we attached to ends in a timeout. */
    return (process->has_agent || thread->id) && hf_thread_is_blocked(thread) &&
           hf_now_seconds() - thread->leaving_seconds >= leaving_patience_seconds;
}

static void release(hf_thread *thread)
{
    hf_process *process = thread->process;
    char *params = hf_format("{\"threadId\":%" PRIu64 "}", thread->id);
    if (process->has_agent && process->family->plan->mode != HF_RECORD_DIAGNOSIS)
        hf_inspector_send(&process->link.inspector,
                          (hf_rpc){"Heapflame.release", .params = params});
    hf_free(params);
    hf_thread_close_file(thread, false);
    thread->has_ended = true;
    process->has_left |= !thread->id;
    if (!thread->id && !process->has_agent)
        hf_process_end(process);
}

void hf_save_what_is_due(hf_process *process)
{
    hf_copy_if_filling(process);
    /* The main thread goes last, as it carries the calls of the others. */
    bool has_workers = false;
    for (size_t i = process->threads.count; i-- > 0;) {
        hf_thread *thread = process->threads.items[i];
        bool is_its_turn = thread->id || !has_workers;
        if (thread->has_ended)
            continue;
        if (thread->leaving_seconds == 0 && process->family->plan->mode == HF_RECORD_PROFILE) {
            hf_count_collections_if_due(thread);
            checkpoint_if_due(thread);
        }
        if (thread->leaving_seconds > 0 && is_ready_to_go(thread, is_its_turn) && is_its_turn)
            release(thread);
        has_workers |= !thread->has_ended;
    }
}
