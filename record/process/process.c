#include "record/process/process.h"

#include "base/path.h"
#include "base/phase.h"
#include "inspector/message.h"
#include "system/folder.h"

#include <inttypes.h>
#include <unistd.h>

void hf_process_family_clear(hf_process_family *family)
{
    for (size_t i = 0; i < family->threads.count; i++) {
        hf_free(family->threads.items[i]->session);
        hf_free(family->threads.items[i]);
    }
    for (size_t i = 0; i < family->processes.count; i++) {
        hf_process *process = family->processes.items[i];
        hf_process_close_direct(process);
        hf_free(process->script);
        hf_free(process->node);
        hf_free(process->unseen_because);
        hf_free(process->direct_refusal);
        hf_free(process->threads.items);
        hf_free(process->log.items);
        hf_free(process->signs.items);
        hf_sink_free(&process->outside_log);
        hf_free(process);
    }
    hf_free(family->threads.items);
    hf_free(family->processes.items);
    hf_free(family->problem);
}

void hf_family_note_problem(hf_process_family *family, const char *problem)
{
    hf_free(family->problem);
    family->problem = hf_format("%s", problem);
    hf_warn(family->warnings, "while recording: %s", problem);
}

bool hf_family_has_threads(const hf_process_family *family)
{
    for (size_t i = 0; i < family->threads.count; i++)
        if (!family->threads.items[i]->has_ended)
            return true;
    return false;
}

hf_process *hf_family_find(const hf_process_family *family, uint64_t id)
{
    for (size_t i = family->processes.count; i-- > 0;)
        if (family->processes.items[i]->id == id)
            return family->processes.items[i];
    return NULL;
}

/* Processes */

hf_process *hf_process_add(hf_process_family *family, uint64_t id)
{
    hf_process *process = HF_NEW(hf_process, 1);
    *process = (hf_process){family,
                            id,
                            hf_format("node"),
                            .born_seconds = hf_now_seconds(),
                            .heap_limit_bytes = -1,
                            .room_bytes = -1,
                            .earlier_starved_seconds = -1};
    process->link.inspector.carrier.connection.socket = HF_NO_SOCKET;
    HF_PUSH(&family->processes, process);
    return process;
}

void hf_process_rename(hf_process *process, hf_text script)
{
    if (!script.length)
        return;
    hf_free(process->script);
    process->script = hf_text_copy(
        process->link.is_tab ? script : hf_text_drop(script, hf_folder_part(script).length));
}

void hf_process_describe(hf_process *process, hf_text description)
{
    char *script = hf_message_string(description, "script");
    hf_process_rename(process, hf_text_of(script));
    hf_free(script);
    hf_free(process->node);
    process->node = process->has_agent ? hf_message_string(description, "node") : NULL;
    process->heap_limit_bytes = hf_message_number(description, "heapLimit");
    if (!process->threads.count)
        (void)hf_thread_add(process, 0);
}

hf_status hf_write_memory_log(const hf_process *process, const char *path, hf_error *err)
{
    if (!process->log.count)
        return HF_OK;
    hf_sink text = {0};
    hf_memory_log_write(&text, &process->log);
    hf_status status = hf_write_private_file(path, hf_sink_contents(&text), err);
    hf_sink_free(&text);
    return status;
}

void hf_process_close_direct(hf_process *process)
{
    hf_direct_copy_free(process->last_copy);
    hf_direct_close(process->direct);
    process->last_copy = NULL;
    process->direct = NULL;
}

void hf_process_end(hf_process *process)
{
    if (process->has_ended)
        return;
    hf_link_close(&process->link, process->family->warnings);

    process->is_connected = false;
    process->has_ended = true;
    process->has_left |= process->family->is_closing;
    process->was_killed_for_memory = !process->has_left && process->vitals.start_ticks &&
                                     hf_oom_kill_count() > process->oom_kills;
    process->ended_seconds = hf_now_seconds();
    for (size_t i = 0; i < process->threads.count; i++) {
        hf_thread_close_file(process->threads.items[i], false);
        process->threads.items[i]->has_ended = true;
    }
}

char *hf_process_name(const hf_process *process)
{
    return process->id ? hf_format("%s, process %" PRIu64, process->script, process->id)
                       : hf_format("%s", process->script);
}

/* Threads */

hf_thread *hf_thread_find(const hf_process *process, uint64_t id)
{
    for (size_t i = process->threads.count; i-- > 0;)
        if (process->threads.items[i]->id == id)
            return process->threads.items[i];
    return NULL;
}

hf_thread *hf_thread_add(hf_process *process, uint64_t id)
{
    hf_thread *thread = HF_NEW(hf_thread, 1);
    *thread = (hf_thread){process, id, .started_seconds = hf_now_seconds()};
    thread->heard_seconds = thread->stirred_at = thread->started_seconds;
    HF_PUSH(&process->threads, thread);
    HF_PUSH(&process->family->threads, thread);
    return thread;
}

char *hf_thread_name(const hf_thread *thread)
{
    char *process = hf_process_name(thread->process);
    if (!thread->id)
        return process;
    char *name = hf_format("worker %" PRIu64 " of %s", thread->id, process);
    hf_free(process);
    return name;
}

bool hf_thread_call(hf_thread *thread, hf_rpc call)
{
    if (!thread->process->is_connected || thread->has_ended || (thread->id && !thread->session))
        return false;
    call.worker = thread->session;
    call.context = call.context ? call.context : thread;
    hf_inspector_send(&thread->process->link.inspector, call);
    return true;
}

/* Their files */

char *hf_snapshot_path(const hf_thread *thread, uint32_t round)
{
    hf_staged_name name = {thread->process->id, thread->id, round, HF_STAGED_SNAPSHOT};
    return hf_staged_path(thread->process->family->staging, name);
}

bool hf_has_snapshot(const hf_thread *thread, uint32_t round)
{
    char *path = hf_snapshot_path(thread, round);
    bool is_there = thread->snapshot_count && access(path, F_OK) == 0;
    hf_free(path);
    return is_there;
}

void hf_discard_snapshot(hf_thread *thread, uint32_t round)
{
    char *path = hf_snapshot_path(thread, round);
    if (thread->snapshot_count && unlink(path) == 0)
        thread->snapshot_count--;
    hf_free(path);
}

bool hf_thread_open_file(hf_thread *thread, hf_staged_type type)
{
    hf_process_family *family = thread->process->family;
    hf_staged_name name = {thread->process->id, thread->id, family->round, type};
    return family->failure.status == HF_OK && !thread->file.path &&
           hf_staging_open(&thread->file, family->staging, name, &family->failure) == HF_OK;
}

void hf_thread_close_file(hf_thread *thread, bool is_whole)
{
    if (!thread->file.path)
        return;
    hf_staged_type type = thread->file.type;
    hf_error why;
    hf_status status = hf_staging_close(&thread->file, is_whole ? HF_OK : HF_TRUNCATED, &why);
    hf_error *failure = &thread->process->family->failure;
    if (is_whole && status != HF_OK && failure->status == HF_OK)
        *failure = why;
    thread->snapshot_count += status == HF_OK && type == HF_STAGED_SNAPSHOT;
    thread->has_baseline = false;
    thread->heard_seconds = hf_now_seconds();
    hf_clear_progress();
}
