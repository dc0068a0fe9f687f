#include "record/attach.h"

#include "base/phase.h"
#include "record/relay.h"
#include "record/staging.h"

#include <inttypes.h>

/* The subject's first thread is the main one, and the rest are the inspector's workers in order. */
enum { MAIN = 0 };

static const double watching_seconds = 0.1; /* between looks at a heap that may reach its limit */
static const double reading_seconds = 0.25;
static const double worker_patience_seconds = 3;
static const double booting_seconds = 10;
static const double near_limit_share = 0.75;
static const double checkpoint_growth = 1.4;

/* Progress is traffic, which keeps a long snapshot from timing out. */
#define SNAPSHOT_PARAMS "{\"reportProgress\":true}"

#define PROCESS_ID_EXPRESSION                                                                      \
    "globalThis.process?.execArgv ? process.pid : 'setTimeout' in globalThis && !globalThis.process ? 0 : -1"

#define TAB_LIMIT_EXPRESSION "performance.memory.jsHeapSizeLimit"

/* V8 counts the young generation in its limit, but dies when the old one is full. */
#define NODE_LIMIT_EXPRESSION                                                                      \
    "((flags, load) =>"                                                                            \
    " flags.match(/.*--max.old.space.size.percentage[= ]([0-9.]+)/)?.[1] / 100 *"                  \
    "  Math.min(load('node:os').totalmem(), process.constrainedMemory?.() || Infinity) ||"         \
    " flags.match(/.*--max.old.space.size=([0-9]+)/)?.[1] * 2 ** 20 ||"                            \
    " load('node:v8').getHeapStatistics().heap_size_limit"                                         \
    ")([process.env.NODE_OPTIONS, ...process.execArgv].join(' '),"                                 \
    " process.getBuiltinModule ?? require)"

#define MEMORY_ROW_EXPRESSION                                                                      \
    "(({ rss, heapTotal, heapUsed, external }) => [Math.round(process.uptime() * 1000), '%s',"     \
    " rss, heapTotal, heapUsed, external].join())(process.memoryUsage())"

typedef struct {
    hf_subject *subject;
    hf_link link;
    hf_relay *relay;
    double next_look_seconds;
    double heap_limit_bytes;
    int64_t checkpoint_bytes; /* the heap's size at the last checkpoint */
    bool hears_console;       /* then the inspector holds whatever is logged, for us to look at */
    bool has_snapshot;
    bool is_recording;
} recorder;

/* Calls */

static hf_thread *thread_at(const recorder *r, size_t thread)
{
    return &r->subject->threads.items[thread];
}

static const hf_worker *worker_at(const recorder *r, size_t thread)
{
    return &hf_inspector_workers(r->link.inspector)->items[thread - 1];
}

/* Only a refusal of the main thread is a failure, since a worker may end at any time. */
static hf_status ask(recorder *r, size_t thread, hf_inspector_request request, hf_error *err)
{
    bool refused = false;
    if (thread == MAIN)
        return hf_inspector_call(r->link.inspector, request, err);
    hf_status status = HF_OK;
    request.worker = worker_at(r, thread)->session_id;
    request.refused = &refused;
    request.patience_seconds = request.chunks_out ? 0 : worker_patience_seconds;
    if (!worker_at(r, thread)->has_ended && !thread_at(r, thread)->is_silent)
        status = hf_inspector_call(r->link.inspector, request, err);
    thread_at(r, thread)->has_ended = worker_at(r, thread)->has_ended;
    thread_at(r, thread)->is_silent |= refused;
    return status;
}

static hf_status call(recorder *r, size_t thread, const char *method, const char *params,
                      hf_error *err)
{
    return ask(r, thread, (hf_inspector_request){method, .params = params}, err);
}

/* For what only some runtimes know. `refused` may be NULL. */
static hf_status try_call(recorder *r, const char *method, const char *params, bool *refused,
                          hf_error *err)
{
    bool unused = false;
    hf_inspector_request request = {.method = method, .params = params};
    request.refused = refused ? refused : &unused;
    return ask(r, MAIN, request, err);
}

/* What is no number gives 0. */
static hf_status evaluate(double *out, recorder *r, const char *expression, hf_error *err)
{
    hf_sink value = {0};
    hf_status status = hf_link_evaluate(&value, &r->link, expression, err);
    if (!hf_text_to_double(out, hf_sink_contents(&value)))
        *out = 0;
    hf_sink_free(&value);
    return status;
}

/* Saving */

static hf_status save(recorder *r, size_t thread, hf_staged_type type, const char *method,
                      hf_error *err)
{
    const hf_thread *saved = thread_at(r, thread);
    bool is_snapshot = type > HF_STAGED_PROFILE;
    hf_staged_name name = {saved->process, saved->id, r->subject->snapshot_rounds, type};
    hf_staging_file file;
    hf_status status = hf_staging_open(&file, r->subject->staging, name, err);
    if (status != HF_OK)
        return status;
    hf_inspector_request request = {method, .member = "profile", .member_out = &file.sink};
    if (is_snapshot)
        request = (hf_inspector_request){method, SNAPSHOT_PARAMS, .chunks_out = &file.sink};
    r->has_snapshot |= is_snapshot;
    status = ask(r, thread, request, err);
    hf_clear_progress();
    if (status == HF_TRUNCATED && is_snapshot)
        status = hf_fail(err, HF_IO, HF_NO_OFFSET,
                         "the program went away during a snapshot, which is lost\nA snapshot can "
                         "double a program's memory. Take it earlier, or allow the program more.");
    if (status != HF_OK || !(saved->has_ended || saved->is_silent))
        return hf_staging_close(&file, status, err);
    (void)hf_staging_close(&file, HF_TRUNCATED, err);
    return HF_OK;
}

static hf_status save_snapshot(recorder *r, size_t thread, hf_staged_type type, hf_error *err)
{
    hf_status status = HF_OK;
    /* Node keeps what is logged only because it has an inspector. A browser always does. */
    if (thread != MAIN)
        status = call(r, thread, "Runtime.discardConsoleEntries", NULL, err);
    else if (!r->link.is_tab)
        status = try_call(r, "Runtime.discardConsoleEntries", NULL, NULL, err);
    if (status == HF_OK && r->hears_console)
        status =
            call(r, thread, "Runtime.releaseObjectGroup", "{\"objectGroup\":\"console\"}", err);
    return status == HF_OK ? save(r, thread, type, "HeapProfiler.takeHeapSnapshot", err) : status;
}

/* Readings */

static hf_status read_heap_figure(int64_t *out, recorder *r, size_t thread, const char *name,
                                  hf_error *err)
{
    hf_sink digits = {0};
    hf_inspector_request request = {"Runtime.getHeapUsage", .member = name, .member_out = &digits};
    hf_status status = ask(r, thread, request, err);
    double bytes = 0;
    bool is_size =
        hf_text_to_double(&bytes, hf_sink_contents(&digits)) && bytes >= 0 && bytes < 1e15;
    *out = is_size ? (int64_t)bytes : -1;
    hf_sink_free(&digits);
    return status;
}

static hf_status read_heap(recorder *r, size_t thread, hf_error *err)
{
    int64_t used_bytes = -1;
    int64_t heap_bytes = -1;
    hf_status status = read_heap_figure(&used_bytes, r, thread, "usedSize", err);
    if (status == HF_OK && r->subject->plan->mode == HF_RECORD_DIAGNOSIS)
        status = read_heap_figure(&heap_bytes, r, thread, "totalSize", err);
    if (used_bytes >= 0)
        hf_thread_note_heap(thread_at(r, thread), used_bytes, heap_bytes);
    return status;
}

static hf_status log_memory(recorder *r, const char *event, hf_error *err)
{
    if (!thread_at(r, MAIN)->process)
        return HF_OK;
    hf_sink row = {0};
    char *expression = hf_format(MEMORY_ROW_EXPRESSION, event);
    hf_status status = hf_link_evaluate(&row, &r->link, expression, err);
    hf_thread_note_memory(thread_at(r, MAIN), hf_sink_contents(&row));
    hf_free(expression);
    hf_sink_free(&row);
    /* What that allocated is not the program's doing. */
    thread_at(r, MAIN)->used_bytes = -1;
    return status == HF_OK ? read_heap(r, MAIN, err) : status;
}

/* Catches the heap near its limit, and saves the profile so far each time that it has grown. */
static hf_status guard_heap(recorder *r, hf_error *err)
{
    const hf_record_plan *plan = r->subject->plan;
    int64_t used_bytes = thread_at(r, MAIN)->used_bytes;
    if (plan->near_heap_limit && (double)used_bytes >= r->heap_limit_bytes * near_limit_share) {
        hf_note("the heap is near its limit; taking a snapshot");
        r->subject->has_ended = true;
        return save_snapshot(r, MAIN, HF_STAGED_NEAR_LIMIT, err);
    }
    if (r->checkpoint_bytes <= 0)
        r->checkpoint_bytes = used_bytes;
    if (plan->mode != HF_RECORD_PROFILE ||
        (double)used_bytes <= (double)r->checkpoint_bytes * checkpoint_growth)
        return HF_OK;
    r->checkpoint_bytes = used_bytes;
    return save(r, MAIN, HF_STAGED_CHECKPOINT, "HeapProfiler.getSamplingProfile", err);
}

static hf_status look(recorder *r, hf_error *err)
{
    const hf_record_plan *plan = r->subject->plan;
    size_t count = plan->mode == HF_RECORD_DIAGNOSIS ? r->subject->threads.count : 1;
    hf_status status = HF_OK;
    for (size_t thread = 0; status == HF_OK && thread < count; thread++)
        status = read_heap(r, thread, err);
    if (status == HF_OK)
        status = guard_heap(r, err);
    if (status == HF_OK && hf_takes_series(plan))
        status = log_memory(r, "sample", err);
    bool guards = plan->near_heap_limit || plan->mode == HF_RECORD_PROFILE;
    r->next_look_seconds = hf_now_seconds() + (guards ? watching_seconds : reading_seconds);
    return status;
}

/* Starting */

static hf_status start_thread(recorder *r, size_t thread, hf_error *err)
{
    const hf_record_plan *plan = r->subject->plan;
    hf_status status = call(r, thread, "HeapProfiler.enable", NULL, err);
    if (status == HF_OK && plan->stacks)
        status = call(r, thread, "HeapProfiler.startTrackingHeapObjects",
                      "{\"trackAllocations\":true}", err);
    if (status == HF_OK && plan->mode == HF_RECORD_PROFILE) {
        char *params = hf_record_sampling_json(plan);
        status = call(r, thread, "HeapProfiler.startSampling", params, err);
        hf_free(params);
    }
    return status;
}

static hf_status follow_workers(recorder *r, hf_error *err)
{
    hf_status status = HF_OK;
    for (size_t thread = 1;
         status == HF_OK && thread <= hf_inspector_workers(r->link.inspector)->count; thread++) {
        if (thread == r->subject->threads.count) {
            const hf_thread *main = thread_at(r, MAIN);
            hf_subject_add(r->subject, main->process, worker_at(r, thread)->thread_id,
                           hf_text_of(main->script));
            status = start_thread(r, thread, err);
        }
        thread_at(r, thread)->has_ended = worker_at(r, thread)->has_ended;
    }
    return status;
}

/* Asks to hear when the program waits for us: before its first line, and after its last. */
static hf_status follow_lifetime(recorder *r, hf_error *err)
{
    if (r->link.is_tab)
        return try_call(r, "Inspector.enable", NULL, NULL, err);
    bool refused = false;
    hf_status status = try_call(r, "NodeRuntime.enable", NULL, NULL, err);
    if (status == HF_OK)
        status = try_call(r, "NodeRuntime.notifyWhenWaitingForDisconnect", "{\"enabled\":true}",
                          &refused, err);
    /* Deno accepts that call, but tells of its end only among the Runtime events. */
    double is_deno = 0;
    if (status == HF_OK)
        status = evaluate(&is_deno, r, "Number('Deno' in globalThis)", err);
    r->hears_console = refused || is_deno > 0;
    if (status == HF_OK && r->hears_console)
        status = try_call(r, "Runtime.enable", NULL, NULL, err);
    if (status == HF_OK && is_deno == 0)
        status = try_call(r, "NodeWorker.enable", "{\"waitForDebuggerOnStart\":false}", NULL, err);
    return status;
}

/* The inspector answers before Node has set `process` up, so this also waits for that. */
static hf_status read_process_id(recorder *r, hf_error *err)
{
    double id = 0;
    double end_seconds = hf_now_seconds() + booting_seconds;
    hf_status status = HF_OK;
    while ((status = evaluate(&id, r, PROCESS_ID_EXPRESSION, err)) == HF_OK && id < 0 &&
           hf_now_seconds() < end_seconds)
        hf_system_wait(NULL, 0);
    thread_at(r, MAIN)->process = id > 0 && id <= INT32_MAX ? (uint64_t)id : 0;
    return status;
}

static hf_status read_heap_limit(recorder *r, hf_error *err)
{
    const char *expression = r->link.is_tab ? TAB_LIMIT_EXPRESSION : NODE_LIMIT_EXPRESSION;
    hf_status status = evaluate(&r->heap_limit_bytes, r, expression, err);
    if (status == HF_OK && r->heap_limit_bytes <= 0)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "the program does not tell its heap limit\nUse --snapshots instead.");
    return status;
}

static hf_status start(recorder *r, hf_error *err)
{
    const char *title = r->link.debuggee.title[0] ? r->link.debuggee.title : "the target";
    hf_subject_add(r->subject, 0, 0,
                   r->link.is_tab ? hf_text_of(title) : hf_base_name(hf_text_of(title)));
    hf_status status = follow_lifetime(r, err);
    if (status == HF_OK)
        status = start_thread(r, MAIN, err);
    r->subject->was_running = hf_inspector_state(r->link.inspector) != HF_PROGRAM_UNSTARTED;
    if (status == HF_OK)
        status = try_call(r, "Runtime.runIfWaitingForDebugger", NULL, NULL, err);
    if (status == HF_OK && !r->link.is_tab)
        status = read_process_id(r, err);
    if (status == HF_OK && r->subject->plan->near_heap_limit)
        status = read_heap_limit(r, err);
    if (status == HF_OK)
        status = follow_workers(r, err);
    if (status != HF_OK)
        return status;
    hf_note("%s in %s; Ctrl-C ends that and leaves it running",
            hf_record_activity(r->subject->plan), title);
    /* The first interrupt ends the recording. Only a second one abandons it. */
    r->link.connection.tolerated_interrupts = 1;
    r->is_recording = true;
    return HF_OK;
}

/* The methods */

static hf_status step(hf_subject *subject, hf_error *err)
{
    recorder *r = subject->driver;
    hf_status status = HF_OK;
    if (subject->is_tracing)
        status = hf_relay_step(r->relay, err);
    else if (hf_now_seconds() >= r->next_look_seconds)
        status = look(r, err);
    else if (hf_websocket_has_news(r->link.socket))
        status = hf_inspector_receive(r->link.inspector, err);
    subject->has_ended |= hf_inspector_state(r->link.inspector) == HF_PROGRAM_ENDED;
    return status == HF_OK ? follow_workers(r, err) : status;
}

static hf_status snapshot(hf_subject *subject, uint32_t number, hf_error *err)
{
    (void)number;
    recorder *r = subject->driver;
    hf_status status = log_memory(r, "snapshot-start", err);
    for (size_t thread = 0; status == HF_OK && thread < subject->threads.count; thread++) {
        thread_at(r, thread)->is_silent = false; /* it gets another chance */
        if (thread_at(r, thread)->is_wanted)
            status = save_snapshot(r, thread, HF_STAGED_SNAPSHOT, err);
    }
    return status == HF_OK ? log_memory(r, "snapshot-end", err) : status;
}

static void start_tracing(hf_subject *subject, size_t thread, const char *order)
{
    recorder *r = subject->driver;
    const char *worker = thread == MAIN ? NULL : worker_at(r, thread)->session_id;
    r->relay = hf_relay_start(subject, &r->link, worker, order);
}

static void stop_tracing(hf_subject *subject)
{
    recorder *r = subject->driver;
    hf_relay_hurry(r->relay);
}

/* Disconnecting stops whatever is running, so only what is still unsaved needs a call. */
static hf_status save_last(recorder *r, hf_error *err)
{
    hf_record_mode mode = r->subject->plan->mode;
    if (r->has_snapshot || mode == HF_RECORD_DIAGNOSIS)
        return HF_OK;
    hf_status status = HF_OK;
    for (size_t thread = 0; status == HF_OK && thread < r->subject->threads.count; thread++)
        if (mode == HF_RECORD_PROFILE)
            status = save(r, thread, HF_STAGED_PROFILE, "HeapProfiler.stopSampling", err);
        else if (mode == HF_RECORD_TIMELINE)
            status =
                save(r, thread, HF_STAGED_TIMELINE, "HeapProfiler.stopTrackingHeapObjects", err);
        else
            status = save_snapshot(r, thread, HF_STAGED_SNAPSHOT, err);
    return status;
}

static hf_status finish(hf_subject *subject, hf_status status, hf_error *err)
{
    recorder *r = subject->driver;
    hf_relay_free(r->relay);
    if (status == HF_OK)
        status = save_last(r, err);
    if (status == HF_TRUNCATED && r->is_recording)
        status = hf_fail(err, HF_IO, HF_NO_OFFSET,
                         "the program went away before the recording was complete\n"
                         "End the recording first, with --duration or Ctrl-C.");
    if (status != HF_OK && r->link.name)
        hf_error_in(err, r->link.name);
    hf_link_close(&r->link, status != HF_OK || subject->is_tracing, subject->warnings);
    hf_free(r);
    return status;
}

hf_status hf_attach(hf_subject *subject, const hf_whereabouts *whereabouts, hf_error *err)
{
    static const hf_subject_methods methods = {step, snapshot, start_tracing, stop_tracing, finish};
    recorder *r = HF_NEW_ZEROED(recorder, 1);
    r->subject = subject;
    subject->methods = &methods;
    subject->driver = r;
    hf_status status = hf_link_open(&r->link, whereabouts, subject->plan->timeout_seconds, err);
    return status == HF_OK ? start(r, err) : status;
}
