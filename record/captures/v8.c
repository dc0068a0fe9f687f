/* What V8 records by itself: snapshots and allocation profiles, through the inspector. */
#include "base/json_writer.h"
#include "base/phase.h"
#include "inspector/message.h"
#include "inspector/opening.h"
#include "record/captures/capture.h"
#include "record/process/collections.h"
#include "record/process/events.h"
#include "system/folder.h"

/* Reaching the inspector */

static const char *find_danger(void *context)
{
    hf_process *process = context;
    if (hf_look_for_sigusr1(process))
        return process->handles_sigusr1
                   ? "it has its own handler for SIGUSR1, the signal that asks for that"
                   : NULL;
    /* Node itself sends the signal to a cluster's workers, when their primary gets it. */
    char *environment = hf_pid_words((int)process->id, "environ");
    bool is_asked_for = process->family->is_ours ||
                        process == process->family->processes.items[0] ||
                        strstr(environment, "NODE_UNIQUE_ID=");
    hf_free(environment);
    return is_asked_for ? NULL : "it may have its own handler for SIGUSR1; give --pid its own id";
}

hf_status hf_reach_inspector(hf_process *process, bool vacates_port, hf_error *err)
{
    if (process->is_connected)
        return HF_OK;
    hf_opening opening = {(int)process->id, process->family->plan->timeout_seconds, find_danger,
                          process, vacates_port};
    hf_status status = hf_link_to_process(&process->link, opening, err);
    if (status == HF_OK)
        status = hf_process_greet(process, err);
    if (status != HF_OK) {
        hf_link_close(&process->link, process->family->warnings);
        process->is_connected = false;
    }
    return status;
}

/* Only a refusal of the main thread matters, since a worker may end at any time. */
static void note_failure(hf_thread *thread, const char *method, hf_text reply)
{
    hf_process *process = thread->process;
    process->lost_snapshot |= !reply.length && thread->file.type > HF_STAGED_PROFILE;
    if (!reply.length || thread->id || process->has_agent ||
        process->family->failure.status != HF_OK)
        return;
    char *complaint = hf_message_string(reply, "error.message");
    hf_error_set(&process->family->failure, HF_IO, HF_NO_OFFSET, "the inspector refused %s: %s",
                 method, complaint[0] ? complaint : "its reply has no recording");
    hf_free(complaint);
}

/* Profiles */

#define PROFILE_METHOD "HeapProfiler.getSamplingProfile"

/* Says whether the profile is worth keeping. A checkpoint must not replace a heavier one. */
static bool note_profile(hf_thread *thread, hf_text profile)
{
    int64_t bytes = hf_weigh_profile(hf_source_from_memory(profile, 0));
    if (bytes < thread->heaviest_profile.bytes)
        return thread->file.type != HF_STAGED_CHECKPOINT;
    thread->heaviest_profile.name = (hf_staged_name){
        thread->process->id, thread->id, thread->process->family->round, thread->file.type};
    thread->heaviest_profile.bytes = bytes;
    thread->heaviest_profile.seconds = hf_now_seconds();
    return true;
}

static void on_profile(const hf_rpc *call, hf_text reply)
{
    hf_thread *thread = call->context;
    hf_text profile = hf_message_part(reply, "result.profile");
    bool is_kept = profile.length && thread->file.path && note_profile(thread, profile);
    if (!profile.length)
        note_failure(thread, PROFILE_METHOD, reply);
    if (is_kept)
        hf_sink_write(&thread->file.sink, profile);
    hf_thread_close_file(thread, is_kept);
}

void hf_take_profile(hf_thread *thread, hf_staged_type type)
{
    hf_count_collections(thread);
    if (hf_thread_open_file(thread, type) &&
        !hf_thread_call(thread, (hf_rpc){PROFILE_METHOD, .on_reply = on_profile}))
        hf_thread_close_file(thread, false);
    if (type == HF_STAGED_CHECKPOINT)
        hf_skip_collections(thread);
}

/* Snapshots */

/* In the order in which they are tried. In the first two, the agent has Node write the file. */
typedef enum { BETWEEN_TASKS, INTERRUPTING, SENT_IN_CHUNKS } way;

#define SNAPSHOT_METHOD "HeapProfiler.takeHeapSnapshot"

static void on_snapshot(const hf_rpc *call, hf_text reply);

static bool have_it_sent(hf_thread *thread, hf_rpc call)
{
    /* Node keeps what is logged only because it has an inspector. A browser always does. */
    if (!thread->process->link.is_tab)
        (void)hf_thread_call(thread, (hf_rpc){.method = "Runtime.discardConsoleEntries"});
    if (thread->process->hears_console)
        (void)hf_thread_call(thread, (hf_rpc){"Runtime.releaseObjectGroup",
                                              .params = "{\"objectGroup\":\"console\"}"});
    call.method = SNAPSHOT_METHOD;
    call.params = "{\"reportProgress\":true}"; /* which keeps a long snapshot from timing out */
    return hf_thread_call(thread, call);
}

static void ask_for_snapshot(hf_thread *thread, way how)
{
    char *path = hf_params_of("path", thread->file.part_path);
    char *expression =
        hf_format("process[Symbol.for('heapflame-preload')].snapshot(%s.path)", path);
    char *evaluation = hf_evaluation_params(expression, false);
    hf_rpc call = {"Runtime.evaluate", evaluation, .on_reply = on_snapshot, .tag = how};
    if (how == BETWEEN_TASKS) {
        call.method = "Heapflame.snapshotBetweenTasks";
        call.params = path;
    }
    if (!(how == SENT_IN_CHUNKS ? have_it_sent(thread, call) : hf_thread_call(thread, call)))
        hf_thread_close_file(thread, false);
    hf_free(evaluation);

    hf_free(path);
}

static void on_snapshot(const hf_rpc *call, hf_text reply)
{
    hf_thread *thread = call->context;
    if (!thread->file.path)
        return;
    bool is_whole = call->tag == SENT_IN_CHUNKS
                        ? hf_message_part(reply, "result").length && thread->file.received_bytes
                        : hf_message_number(reply, HF_VALUE) == 1 &&
                              hf_is_whole_snapshot(thread->file.part_path);
    if (!is_whole && reply.length && call->tag != SENT_IN_CHUNKS) {
        hf_staged_type type = thread->file.type;
        hf_thread_close_file(thread, false); /* which may hold a part */
        if (hf_thread_open_file(thread, type))
            ask_for_snapshot(thread, (way)(call->tag + 1));
        return;
    }
    if (!is_whole)
        note_failure(thread, SNAPSHOT_METHOD, reply);
    hf_thread_close_file(thread, is_whole);
}

static void take(hf_process *process, hf_threads *threads, hf_staged_type type)
{
    bool shares_files = process->has_agent && hf_node_can_name(process->family->staging);
    for (size_t i = threads->count; i-- > 0;) { /* the main thread last, as it carries the calls */
        hf_thread *thread = threads->items[i];
        bool has_tasks = !thread->id && thread->leaving_seconds == 0 && !thread->awaits_test_file;
        way best = has_tasks ? BETWEEN_TASKS : INTERRUPTING;
        if (hf_thread_open_file(thread, type))
            ask_for_snapshot(thread, shares_files ? best : SENT_IN_CHUNKS);
    }
}

static hf_status prepare(hf_cost *out, hf_process *process, hf_error *err)
{
    int64_t heap_bytes = 0;
    for (size_t i = 0; i < process->threads.count; i++)
        heap_bytes +=
            process->threads.items[i]->has_ended ? 0 : process->threads.items[i]->used_bytes;
    *out = hf_cost_of_v8_snapshot(heap_bytes);
    return hf_reach_inspector(process, true, err);
}

const hf_capture hf_v8_capture = {"v8", prepare, take};
