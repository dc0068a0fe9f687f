/*
 * The agent adds these to the inspector's protocol, under the name "Heapflame":
 *
 *     Event               Says
 *     hello               what the probe `describe` gives, and `watcherId`
 *     leaving             that `threadId` ends, with `status`, and waits for `release`
 *     testFile            that `threadId` is between two test files, and waits for `startTestFile`
 *     signalIgnored       that the program is too busy to run its handler, and may soon be killed
 *     spawned             that it has handed the preload to another program
 *     childKilled         that its child `pid` died of `signal`
 *     workerOutOfMemory   that `threadId` did
 *     problem             `text`
 *
 * The calls are `start`, `release`, `startTestFile`, `signal` and `snapshotBetweenTasks`: see
 * heapflame-watcher.js.
 */
#include "record/process/events.h"

#include "base/phase.h"
#include "inspector/message.h"

enum { MAIN_CONTEXT = 1, MOST_PIDS = 1 << 22 };

static const double booting_seconds = 10;

static void send_start(hf_thread *thread)
{
    char *params = NULL;
    const char *method = hf_starting_call(&params, thread->process->family->plan);
    if (method)
        (void)hf_thread_call(thread, (hf_rpc){method, .params = params});
    hf_free(params);
}

/* V8 has one sampler for each thread, and stops it when a session that has started it ends. */
static void start_unless_sampled(const hf_rpc *call, hf_text reply)
{
    hf_thread *thread = call->context;
    if (hf_message_part(reply, "result.profile").length)
        hf_warn(
            thread->process->family->warnings,
            "the program already samples its own heap, so the profile has that sampler's start and settings");
    else if (reply.length)
        send_start(thread);
}

static void start_recording(hf_thread *thread)
{
    /* The agent has done this already, before the thread's first line. */
    if (thread->process->has_agent ||
        !hf_thread_call(thread, (hf_rpc){.method = "HeapProfiler.enable"}))
        return;
    if (thread->process->family->plan->mode == HF_RECORD_PROFILE)
        (void)hf_thread_call(thread, (hf_rpc){"HeapProfiler.getSamplingProfile",
                                              .on_reply = start_unless_sampled, .context = thread});
    else
        send_start(thread);
}

static void follow_workers(hf_process *process)
{
    hf_rpc call = {"NodeWorker.enable", .params = "{\"waitForDebuggerOnStart\":false}"};
    hf_inspector_send(&process->link.inspector, call);
}

/* A page's workers, and its frames from other sites, have heaps of their own. So may theirs. */
static void follow_targets(hf_thread *thread)
{
    thread->process->link.inspector.has_flat_sessions = true;
    (void)hf_thread_call(
        thread,
        (hf_rpc){"Target.setAutoAttach",
                 .params = "{\"autoAttach\":true,\"waitForDebuggerOnStart\":false,\"flatten\":true,"
                           "\"filter\":[{\"type\":\"worker\"},{\"type\":\"iframe\"}]}"});
}

void hf_process_let_start(hf_process *process)
{
    if (process->has_agent && process->is_connected)
        hf_inspector_send(&process->link.inspector, (hf_rpc){"Heapflame.start", .params = "{}"});
}

void hf_process_leave(hf_process *process)
{
    for (size_t i = 0; i < process->threads.count; i++)
        if (process->threads.items[i]->leaving_seconds == 0)
            process->threads.items[i]->leaving_seconds = hf_now_seconds();
}

/* The agent's events */

static uint64_t number_of(hf_event event, const char *path)
{
    return (uint64_t)HF_MAX(hf_message_number(event.message, path), 0);
}

static void on_hello(hf_process *process, hf_event event)
{
    uint64_t id = process->id ? process->id : number_of(event, "params.pid") % MOST_PIDS;
    process->id = 0;
    hf_process *earlier = hf_family_find(process->family, id);
    /* Where the system does not tell a peer's id, two pid namespaces can give the same one. */
    while (earlier && earlier->has_agent && !earlier->has_ended)
        earlier = hf_family_find(process->family, id += MOST_PIDS);
    if (earlier) { /* it was so slow to start that we took it for one without the agent */
        earlier->has_left |= !earlier->has_ended;
        hf_process_end(earlier);
    }
    process->id = id;
    process->vitals = hf_pid_vitals((int)id);
    process->watcher_id = number_of(event, "params.watcherId");
    hf_process_describe(process, hf_message_part(event.message, "params"));
    follow_workers(process);
}

/* A worker may speak before the inspector has announced it. */
static hf_thread *thread_with(hf_process *process, uint64_t id)
{
    hf_thread *thread = hf_thread_find(process, id);
    return thread ? thread : hf_thread_add(process, id);
}

static void on_leaving(hf_process *process, hf_event event)
{
    uint64_t id = number_of(event, "params.threadId");
    thread_with(process, id)->leaving_seconds = hf_now_seconds();
    if (id)
        return;
    process->has_left = true;
    if (!process->family->is_closing)
        process->ending.exit_status = (uint8_t)number_of(event, "params.status");
    hf_process_leave(process);
}

static void on_test_file(hf_process *process, hf_event event)
{
    hf_thread *thread = thread_with(process, number_of(event, "params.threadId"));
    thread->test_file_count++;
    thread->awaits_test_file = true;
}

static void on_signal_ignored(hf_process *process, hf_event event)
{
    (void)event;
    for (size_t i = 0; i < process->threads.count; i++)
        process->threads.items[i]->checkpoint_bytes = 1;
}

static void on_spawned(hf_process *process, hf_event event)
{
    (void)event;
    process->family->has_spawned = true;
}

static void on_child_killed(hf_process *process, hf_event event)
{
    hf_process *child = hf_family_find(process->family, number_of(event, "params.pid"));
    if (child && !process->family->is_closing)
        child->ending.signal = (uint8_t)number_of(event, "params.signal");
}

static void on_worker_out_of_memory(hf_process *process, hf_event event)
{
    hf_thread *worker = thread_with(process, number_of(event, "params.threadId"));
    worker->ran_out_of_memory = worker->has_ended = true;
}

static void on_problem(hf_process *process, hf_event event)
{
    char *text = hf_message_string(event.message, "params.text");
    hf_family_note_problem(process->family, text);
    hf_free(text);
}

/* The inspector's events */

/* NULL for a worker that is not the program's. */
static hf_thread *thread_of(const hf_process *process, const char *session)
{
    for (size_t i = 0; i < process->threads.count; i++) {
        hf_thread *thread = process->threads.items[i];
        if (session ? thread->session && strcmp(thread->session, session) == 0 : !thread->id)
            return thread;
    }
    return NULL;
}

static void on_worker(hf_process *process, hf_event event)
{
    char *title = hf_message_string(event.message, "params.workerInfo.title");
    char *url = hf_message_string(event.message, "params.workerInfo.url");
    /* Only the title has the thread's id: "[worker 2] name" in Node, and "worker [2]" in Deno. */
    hf_text digits = hf_text_of(title + strcspn(title, "0123456789"));
    uint64_t id = 0;
    if (!hf_text_to_u64(&id, hf_text_split(&digits, ']'), 10) || !id)
        id = process->threads.count;
    if (id != process->watcher_id && !hf_text_starts(hf_text_of(url), "node:")) {
        hf_thread *worker = thread_with(process, id);
        worker = worker->session ? hf_thread_add(process, id) : worker;
        worker->session = hf_format("%s", event.worker);
        if (process->threads.items[0]->leaving_seconds > 0)
            hf_process_leave(process);
        start_recording(worker);
    }
    hf_free(url);
    hf_free(title);
}

static void on_target(hf_process *process, hf_event event)
{
    if (!event.worker)
        return;
    hf_thread *worker = hf_thread_add(process, process->threads.count);
    worker->session = hf_format("%s", event.worker);
    start_recording(worker);
    follow_targets(worker);
}

static void on_worker_end(hf_process *process, hf_event event)
{
    hf_thread *worker = event.worker ? thread_of(process, event.worker) : NULL;
    if (worker)
        worker->has_ended = true;
}

static void on_chunk(hf_process *process, hf_event event)
{
    hf_thread *thread = thread_of(process, event.worker);
    if (!thread || !thread->file.path)
        return;
    hf_sink *file = &thread->file.sink;
    if (!hf_message_write(file, event.message, "params.chunk"))
        hf_error_set(&process->link.inspector.failure, HF_MALFORMED, HF_NO_OFFSET,
                     "the inspector sent an invalid message");
    thread->file.received_bytes += event.message.length;
    hf_report_progress("receiving", thread->file.received_bytes, 0);
}

static void on_unstarted(hf_process *process, hf_event event)
{
    process->is_unstarted |= !event.worker;
}

/* Its heap stays until we disconnect. */
static void on_program_end(hf_process *process, hf_event event)
{
    bool is_of_context = hf_text_starts(event.method, "Runtime.");
    if (event.worker ||
        (is_of_context && (!process->hears_console ||
                           number_of(event, "params.executionContextId") != MAIN_CONTEXT)))
        return;
    process->has_left = true;
    hf_process_leave(process);
}

static const struct {
    const char *method;
    void (*handle)(hf_process *process, hf_event event);
} handlers[] = {
    {"Heapflame.leaving", on_leaving},
    {"Heapflame.testFile", on_test_file},
    {"Heapflame.signalIgnored", on_signal_ignored},
    {"Heapflame.spawned", on_spawned},
    {"Heapflame.childKilled", on_child_killed},
    {"Heapflame.workerOutOfMemory", on_worker_out_of_memory},
    {"Heapflame.problem", on_problem},
    {"HeapProfiler.addHeapSnapshotChunk", on_chunk},
    {"NodeWorker.attachedToWorker", on_worker},
    {"NodeWorker.detachedFromWorker", on_worker_end},
    {"Target.attachedToTarget", on_target},
    {"Target.detachedFromTarget", on_worker_end},
    {"NodeRuntime.waitingForDebugger", on_unstarted},
    {"NodeRuntime.waitingForDisconnect", on_program_end},
    {"Runtime.executionContextDestroyed", on_program_end},
};

static void on_event(void *context, hf_event event)
{
    hf_process *process = context;
    if (hf_text_starts(event.method, "Heapflame.") && !process->has_agent)
        return;
    if (!process->threads.count && hf_text_is(event.method, "Heapflame.hello"))
        on_hello(process, event);
    for (size_t i = 0; process->threads.count && i < HF_COUNT(handlers); i++)
        if (hf_text_is(event.method, handlers[i].method))
            handlers[i].handle(process, event);
    if (process->on_event)
        process->on_event(process->event_context, event);
}

/* Beginning */

static void listen_to(hf_process *process)
{
    process->is_connected = true;
    process->link.inspector.on_event = on_event;
    process->link.inspector.context = process;
}

void hf_process_accept(hf_process_family *family, int socket)
{
    hf_process *process = hf_process_add(family, (uint64_t)hf_system_peer(socket));
    process->link.inspector.carrier = hf_carrier_of_lines(socket, family->plan->timeout_seconds);
    process->has_agent = true;
    listen_to(process);
}

/* Replaces *reply by a description, once there is one to be had. */
static hf_status await_booting(hf_sink *reply, hf_process *process, hf_error *err)
{
    const char *probe = process->link.is_tab ? "describeTab" : "describe";
    double end_seconds = hf_now_seconds() + booting_seconds;
    hf_status status = HF_OK;
    while ((status = hf_inspector_probe(reply, &process->link.inspector,
                                        hf_probe_params("%s()", probe), err)) == HF_OK &&
           hf_message_number(hf_sink_contents(reply), HF_VALUE ".isBooting") == 1 &&
           hf_now_seconds() < end_seconds)
        hf_system_wait(NULL, 0);
    return status;
}

/* Asks to hear when the program waits for us: before its first line, and after its last. */
static hf_status follow_lifetime(hf_process *process, hf_sink *reply, hf_error *err)
{
    hf_inspector *inspector = &process->link.inspector;
    if (process->link.is_tab && process->family->plan->mode == HF_RECORD_DIAGNOSIS)
        follow_targets(process->threads.items[0]);
    if (process->link.is_tab)
        return hf_inspector_ask(NULL, inspector, (hf_rpc){.method = "Inspector.enable"}, err);
    hf_inspector_send(inspector, (hf_rpc){.method = "NodeRuntime.enable"});
    hf_inspector_send(inspector, (hf_rpc){"NodeRuntime.notifyWhenWaitingForDisconnect",
                                          .params = "{\"enabled\":true}"});
    /* Deno accepts that call, but tells of its end only among the Runtime events. */
    hf_status status = hf_inspector_probe(reply, inspector, hf_probe_params("isDeno"), err);
    process->hears_console = hf_message_number(hf_sink_contents(reply), HF_VALUE) == 1;
    if (process->hears_console)
        hf_inspector_send(inspector, (hf_rpc){.method = "Runtime.enable"});
    follow_workers(process);
    return status;
}

hf_status hf_process_greet(hf_process *process, hf_error *err)
{
    listen_to(process);
    hf_sink reply = {0};
    hf_thread *main = thread_with(process, 0);
    for (size_t i = 0; i < process->threads.count; i++) /* direct readings count otherwise */
        process->threads.items[i]->has_baseline = false;
    /* The calls after this one wait for replies, so the recording starts before the program. */
    start_recording(main);
    hf_status status = follow_lifetime(process, &reply, err);
    if (status == HF_OK) {
        (void)hf_thread_call(main, (hf_rpc){.method = "Runtime.runIfWaitingForDebugger"});
        status = await_booting(&reply, process, err);
    }
    hf_text description = hf_message_part(hf_sink_contents(&reply), HF_VALUE);
    hf_process_describe(process, description);
    int64_t pid = hf_message_number(description, "pid");
    if (!process->id && pid > 0 && pid <= INT32_MAX) {
        process->id = (uint64_t)pid;
        /* The id may be of another machine, or of a container. */
        bool is_loopback = hf_text_starts(hf_text_of(process->link.address.host), "127.") ||
                           strcmp(process->link.address.host, "::1") == 0;
        if (is_loopback && hf_pid_shares_network((int)pid) &&
            hf_pid_listens((int)pid, process->link.address.port))
            process->vitals = hf_pid_vitals((int)pid);
    }
    hf_sink_free(&reply);
    return status;
}
