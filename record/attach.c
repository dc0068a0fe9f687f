#include "record/attach.h"

#include "base/json.h"
#include "base/phase.h"
#include "cli/terminal.h"
#include "record/inspector.h"
#include "record/interrupt.h"
#include "record/staging.h"
#include "record/targets.h"

#include <inttypes.h>
#include <math.h>

/* Another thread than the program's answers HTTP, so it is never slow. */
static const double greeting_seconds = 10;
static const double heap_poll_seconds = 0.1;
static const double near_limit_share = 0.75;
static const double checkpoint_growth = 1.4;

/* Progress is traffic, which keeps a long snapshot from timing out. */
#define SNAPSHOT_PARAMS "{\"reportProgress\":true}"

/* V8 counts the young generation in its limit, but dies when the old one is full. */
#define HEAP_LIMIT_EXPRESSION                                                                      \
    "typeof process === 'undefined' ? performance.memory.jsHeapSizeLimit : "                       \
    "[process.env.NODE_OPTIONS, ...process.execArgv].join(' ')"                                    \
    ".match(/.*--max.old.space.size=([0-9]+)/)?.[1] * 2 ** 20 || "                                 \
    "(process.getBuiltinModule ?? require)('node:v8').getHeapStatistics().heap_size_limit"

typedef struct {
    const hf_record_plan *plan;
    const char *staging;
    hf_connection connection;
    hf_inspector *inspector;
    uint32_t snapshots_taken;
    double heap_limit_bytes;
    double checkpoint_bytes; /* the heap's size at the last checkpoint */
    bool hears_console;      /* then the inspector holds whatever is logged, for us to look at */
    bool is_complete;
} recorder;

static hf_status call(recorder *r, const char *method, const char *params, hf_error *err)
{
    return hf_inspector_call(r->inspector, (hf_inspector_request){method, .params = params}, err);
}

/* For what only some runtimes know. */
static hf_status try_call(recorder *r, const char *method, const char *params, bool *refused,
                          hf_error *err)
{
    hf_inspector_request request = {.method = method, .params = params};
    request.refused = refused;
    return hf_inspector_call(r->inspector, request, err);
}

static hf_status save(recorder *r, hf_staged_kind kind, const char *method, hf_error *err)
{
    bool is_snapshot = kind > HF_STAGED_PROFILE;
    hf_staging_file file;
    hf_status status =
        hf_staging_open(&file, r->staging, kind, is_snapshot ? ++r->snapshots_taken : 0, err);
    if (status != HF_OK)
        return status;
    hf_inspector_request request = {method, .member = "profile", .member_out = &file.sink};
    if (is_snapshot)
        request = (hf_inspector_request){method, SNAPSHOT_PARAMS, .chunks_out = &file.sink};
    status = hf_inspector_call(r->inspector, request, err);
    hf_terminal_clear();
    if (status == HF_TRUNCATED && is_snapshot)
        status = hf_fail(err, HF_IO, HF_NO_OFFSET,
                         "the program went away during a snapshot, which is lost\nA snapshot can "
                         "double a program's memory. Take it earlier, or allow the program more.");
    return hf_staging_close(&file, status, err);
}

static hf_status save_snapshot(recorder *r, hf_staged_kind kind, hf_error *err)
{
    hf_status status = HF_OK;
    if (r->hears_console)
        status = call(r, "Runtime.releaseObjectGroup", "{\"objectGroup\":\"console\"}", err);
    return status == HF_OK ? save(r, kind, "HeapProfiler.takeHeapSnapshot", err) : status;
}

/* The "value" of an evaluation's result, or 0. */
static double value_of(hf_text remote_object)
{
    hf_source *source = hf_source_from_memory(remote_object, 0);
    hf_json *json = hf_json_open(source);
    double value = 0;
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);)
        if (hf_text_is(key, "value"))
            value = hf_json_number(json);
        else
            hf_json_skip(json);
    hf_json_close(json);
    hf_source_close(source);
    return value;
}

/* The expression goes into JSON as it is. What is no number gives 0. */
static hf_status evaluate(double *out, recorder *r, const char *expression, hf_error *err)
{
    hf_sink result = {0};
    bool refused = false;
    char *params = hf_format("{\"expression\":\"%s\",\"includeCommandLineAPI\":true}", expression);
    hf_inspector_request request = {"Runtime.evaluate", params, "result", &result,
                                    .refused = &refused};
    hf_status status = hf_inspector_call(r->inspector, request, err);
    *out = value_of(hf_sink_contents(&result));
    hf_sink_free(&result);
    hf_free(params);
    return status;
}

static hf_status read_heap_limit(recorder *r, hf_error *err)
{
    hf_status status = evaluate(&r->heap_limit_bytes, r, HEAP_LIMIT_EXPRESSION, err);
    if (status == HF_OK && r->heap_limit_bytes <= 0)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "the program does not tell its heap limit\nUse --snapshots instead.");
    return status;
}

/* Catches the heap near its limit, and saves the profile so far each time that it has grown. */
static hf_status watch_heap(recorder *r, hf_error *err)
{
    hf_sink digits = {0};
    double used_bytes = 0;
    hf_inspector_request request = {"Runtime.getHeapUsage", .member = "usedSize",
                                    .member_out = &digits};
    hf_status status = hf_inspector_call(r->inspector, request, err);
    (void)hf_text_to_double(&used_bytes, hf_sink_contents(&digits));
    hf_sink_free(&digits);
    if (status != HF_OK)
        return status;

    if (r->plan->near_heap_limit && used_bytes >= r->heap_limit_bytes * near_limit_share) {
        hf_terminal_note("the heap is near its limit; taking a snapshot");
        r->is_complete = true;
        return save_snapshot(r, HF_STAGED_NEAR_LIMIT, err);
    }
    if (r->checkpoint_bytes == 0)
        r->checkpoint_bytes = used_bytes;
    if (r->plan->mode != HF_RECORD_PROFILE || used_bytes <= r->checkpoint_bytes * checkpoint_growth)
        return HF_OK;
    r->checkpoint_bytes = used_bytes;
    return save(r, HF_STAGED_CHECKPOINT, "HeapProfiler.getSamplingProfile", err);
}

/* Asks to hear when the program waits for us: before its first line, and after its last. */
static hf_status follow_lifetime(recorder *r, bool is_tab, hf_error *err)
{
    bool refused = false;
    if (is_tab)
        return try_call(r, "Inspector.enable", NULL, &refused, err);
    hf_status status = try_call(r, "NodeRuntime.enable", NULL, &refused, err);
    if (status == HF_OK)
        status = try_call(r, "NodeRuntime.notifyWhenWaitingForDisconnect", "{\"enabled\":true}",
                          &refused, err);
    /* Deno accepts that call, but tells of its end only among the Runtime events. */
    double is_deno = 0;
    if (status == HF_OK)
        status = evaluate(&is_deno, r, "Number('Deno' in globalThis)", err);
    r->hears_console = refused || is_deno > 0;
    if (status == HF_OK && r->hears_console)
        status = try_call(r, "Runtime.enable", NULL, &refused, err);
    return status;
}

static hf_status start(recorder *r, bool is_tab, hf_error *err)
{
    hf_status status = follow_lifetime(r, is_tab, err);
    if (status == HF_OK)
        status = call(r, "HeapProfiler.enable", NULL, err);
    if (status == HF_OK && r->plan->stacks)
        status =
            call(r, "HeapProfiler.startTrackingHeapObjects", "{\"trackAllocations\":true}", err);
    if (status == HF_OK && r->plan->mode == HF_RECORD_PROFILE) {
        char *params = hf_record_sampling_json(r->plan);
        status = call(r, "HeapProfiler.startSampling", params, err);
        hf_free(params);
    }
    bool refused = false;
    if (status == HF_OK)
        status = try_call(r, "Runtime.runIfWaitingForDebugger", NULL, &refused, err);
    if (status == HF_OK && r->plan->near_heap_limit)
        status = read_heap_limit(r, err);
    return status;
}

static bool should_go_on(const recorder *r)
{
    return !r->is_complete && hf_interrupts_so_far().count == 0 &&
           hf_inspector_state(r->inspector) != HF_PROGRAM_ENDED;
}

static hf_status follow_plan(recorder *r, hf_error *err)
{
    const hf_record_plan *plan = r->plan;
    bool watches_heap = plan->near_heap_limit || plan->mode == HF_RECORD_PROFILE;
    double end_seconds = hf_now_seconds() + plan->duration_seconds;
    double poll_seconds = watches_heap ? 0 : INFINITY;
    double snapshot_seconds = plan->mode == HF_RECORD_SERIES ? 0 : INFINITY;
    /* Starting up is growth too, but no leak. */
    if (hf_inspector_state(r->inspector) == HF_PROGRAM_UNSTARTED)
        snapshot_seconds += hf_now_seconds() + plan->every_seconds;

    hf_status status = HF_OK;
    while (status == HF_OK && should_go_on(r)) {
        double now_seconds = hf_now_seconds();
        if (now_seconds >= snapshot_seconds) {
            hf_terminal_note("snapshot %" PRIu32 " of %" PRIu32, r->snapshots_taken + 1,
                             plan->snapshot_count);
            status = save_snapshot(r, HF_STAGED_SNAPSHOT, err);
            r->is_complete = r->snapshots_taken == plan->snapshot_count;
            snapshot_seconds = hf_now_seconds() + plan->every_seconds;
        } else if (now_seconds >= end_seconds) {
            break;
        } else if (now_seconds >= poll_seconds) {
            status = watch_heap(r, err);
            poll_seconds = hf_now_seconds() + heap_poll_seconds;
        } else if (hf_connection_has_news(&r->connection)) {
            status = hf_inspector_receive(r->inspector, err);
        }
    }
    return status;
}

static hf_status finish(recorder *r, hf_error *err)
{
    if (r->snapshots_taken)
        return HF_OK; /* disconnecting stops whatever is running */
    if (r->plan->mode == HF_RECORD_PROFILE)
        return save(r, HF_STAGED_PROFILE, "HeapProfiler.stopSampling", err);
    if (r->plan->mode == HF_RECORD_TIMELINE)
        return save(r, HF_STAGED_TIMELINE, "HeapProfiler.stopTrackingHeapObjects", err);
    return save_snapshot(r, HF_STAGED_SNAPSHOT, err);
}

static hf_status record(recorder *r, const hf_target *target, hf_error *err)
{
    hf_status status = start(r, hf_text_starts(hf_text_of(target->path), "/devtools/"), err);
    if (status != HF_OK)
        return status;
    hf_terminal_note("%s in %s; Ctrl-C ends the recording and leaves it running",
                     hf_record_activity(r->plan), target->title[0] ? target->title : "the target");
    /* The first interrupt ends the recording. Only a second one abandons it. */
    r->connection.tolerated_interrupts = 1;
    if ((status = follow_plan(r, err)) == HF_OK)
        status = finish(r, err);
    if (status == HF_TRUNCATED)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "the program went away before the recording was complete\n"
                       "End the recording first, with --duration or Ctrl-C.");
    return status;
}

static hf_status find_target(hf_target *out, hf_address *address, const hf_attach_options *options,
                             hf_error *err)
{
    if (address->path) {
        *out = (hf_target){.title = hf_text_copy(hf_text_of("")),
                           .path = hf_text_copy(hf_text_of(address->path))};
        return HF_OK;
    }
    hf_connection connection;
    hf_status status =
        hf_connect(&connection, address, HF_MIN(options->timeout_seconds, greeting_seconds), err);
    if (status == HF_OK)
        status = hf_target_find(out, &connection, address, options->target, err);
    hf_connection_close(&connection);
    return status;
}

hf_status hf_attach(const hf_attach_options *options, const hf_record_plan *plan,
                    const char *staging, hf_error *err)
{
    hf_address address;
    hf_status status = hf_address_parse(&address, options->address, err);
    if (status != HF_OK)
        return status;

    recorder r = {plan, staging, .connection.descriptor = -1};
    hf_target target = {0};
    hf_websocket *socket = NULL;
    status = find_target(&target, &address, options, err);
    if (status == HF_OK)
        status = hf_connect(&r.connection, &address,
                            HF_MIN(options->timeout_seconds, greeting_seconds), err);
    if (status == HF_OK)
        status = hf_websocket_open(&socket, &r.connection, &address, target.path, err);
    if (status == HF_OK) {
        r.connection.timeout_seconds = options->timeout_seconds;
        r.inspector = hf_inspector_new(socket);
        status = record(&r, &target, err);
    }
    if (status != HF_OK)
        hf_error_in(err, options->address);
    hf_inspector_free(r.inspector);
    hf_websocket_close(socket);
    hf_connection_close(&r.connection);
    hf_target_clear(&target);
    return status;
}
