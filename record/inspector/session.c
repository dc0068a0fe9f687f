#include "record/inspector/session.h"

#include "base/json.h"
#include "base/json_writer.h"
#include "base/phase.h"

enum { MAIN_CONTEXT = 1 };

struct hf_inspector {
    hf_websocket *socket;
    hf_program_state state;
    hf_inspector_request request; /* zeroed once it is answered */
    int64_t request_id;
    uint64_t chunk_bytes;
    hf_workers workers;
    hf_message_handler *listener;
    void *listener_context;
    hf_error failure; /* the first one, which sticks */
};

/* A message's members come in any order, so it is acted on only when all are read. */
typedef struct {
    hf_json *json;
    hf_text bytes;
    int64_t id, context_id;
    hf_sink method, complaint, chunk;
    hf_sink worker, worker_title, from_worker;
    bool is_error;
    hf_text member;
} message;

hf_inspector *hf_inspector_new(hf_websocket *socket)
{
    hf_inspector *inspector = HF_NEW_ZEROED(hf_inspector, 1);
    inspector->socket = socket;
    return inspector;
}

void hf_inspector_free(hf_inspector *inspector)
{
    if (!inspector)
        return;
    for (size_t i = 0; i < inspector->workers.count; i++)
        hf_free(inspector->workers.items[i].session_id);
    hf_free(inspector->workers.items);
    hf_free(inspector);
}

hf_program_state hf_inspector_state(const hf_inspector *inspector)
{
    return inspector->state;
}

const hf_workers *hf_inspector_workers(const hf_inspector *inspector)
{
    return &inspector->workers;
}

void hf_inspector_listen(hf_inspector *inspector, hf_message_handler *listener, void *context)
{
    inspector->listener = listener;
    inspector->listener_context = context;
}

/* Skips to the object's next member of this name, or leaves the object and returns false. */
static bool find_member(hf_json *json, const char *wanted)
{
    for (hf_text key; hf_json_key(json, &key); hf_json_skip(json))
        if (wanted && hf_text_is(key, wanted))
            return true;
    return false;
}

static void read_error(message *m)
{
    m->is_error = hf_json_enter_object(m->json);
    while (find_member(m->json, "message"))
        hf_sink_write(&m->complaint, hf_json_string(m->json));
}

static void read_worker_info(message *m)
{
    hf_json_enter_object(m->json);
    while (find_member(m->json, "title"))
        hf_sink_write(&m->worker_title, hf_json_string(m->json));
}

static void read_params(message *m)
{
    hf_json_enter_object(m->json);
    for (hf_text key; hf_json_key(m->json, &key);)
        if (hf_text_is(key, "chunk"))
            hf_sink_write(&m->chunk, hf_json_string(m->json));
        else if (hf_text_is(key, "executionContextId"))
            m->context_id = hf_json_integer(m->json);
        else if (hf_text_is(key, "sessionId"))
            hf_sink_write(&m->worker, hf_json_string(m->json));
        else if (hf_text_is(key, "workerInfo"))
            read_worker_info(m);
        else if (hf_text_is(key, "message") && hf_json_peek(m->json) == HF_JSON_STRING)
            hf_sink_write(&m->from_worker, hf_json_string(m->json));
        else
            hf_json_skip(m->json);
}

static void read_result(message *m, const char *member)
{
    hf_json_enter_object(m->json);
    while (find_member(m->json, member)) {
        hf_json_type type = hf_json_peek(m->json);
        if (type == HF_JSON_NUMBER) {
            size_t length = hf_json_number_text(m->json).length;
            m->member = hf_text_take(m->bytes, (size_t)hf_json_offset(m->json));
            m->member = hf_text_drop(m->member, m->member.length - length);
        } else if (type == HF_JSON_OBJECT) {
            size_t start = (size_t)hf_json_offset(m->json) - 1;
            hf_json_skip(m->json);
            m->member =
                hf_text_drop(hf_text_take(m->bytes, (size_t)hf_json_offset(m->json)), start);
        } else {
            hf_json_skip(m->json);
        }
    }
}

static void read_message(message *m, const char *member)
{
    /* A source would also take compressed bytes, whose offsets are not the message's. */
    if (!hf_text_starts(m->bytes, "{\""))
        hf_json_fail(m->json, "expected an object");
    hf_json_enter_object(m->json);
    for (hf_text key; hf_json_key(m->json, &key);) {
        if (hf_text_is(key, "id")) {
            m->id = hf_json_integer(m->json);
        } else if (hf_text_is(key, "method")) {
            hf_sink_write(&m->method, hf_json_string(m->json));
        } else if (hf_text_is(key, "params") && hf_json_peek(m->json) == HF_JSON_OBJECT) {
            read_params(m);
        } else if (hf_text_is(key, "result")) {
            read_result(m, member);
        } else if (hf_text_is(key, "error")) {
            read_error(m);
        } else {
            hf_json_skip(m->json);
        }
    }
}

static void on_reply(hf_inspector *inspector, const message *m)
{
    hf_inspector_request request = inspector->request;
    inspector->request = (hf_inspector_request){0};
    if (request.refused)
        *request.refused = m->is_error;
    if (m->is_error && !request.refused)
        hf_error_set(&inspector->failure, HF_IO, HF_NO_OFFSET, "the inspector refused %s: %.*s",
                     request.method, HF_TEXT_ARGS(hf_sink_contents(&m->complaint)));
    else if (!m->is_error && request.member && !m->member.length)
        hf_error_set(&inspector->failure, HF_MALFORMED, HF_NO_OFFSET,
                     "the inspector's reply to %s has no \"%s\"", request.method, request.member);
    else if (request.member)
        hf_sink_write(request.member_out, m->member);
}

static void give_up_request(hf_inspector *inspector)
{
    on_reply(inspector, &(message){.is_error = true});
}

/* Only the title, "[worker 2]", has the thread's id. */
static void add_worker(hf_inspector *inspector, const message *m)
{
    hf_worker worker = {hf_text_copy(hf_sink_contents(&m->worker)), inspector->workers.count + 1,
                        false};
    hf_text title = hf_sink_contents(&m->worker_title);
    uint64_t id = 0;
    if (hf_text_consume(&title, "[worker ") &&
        hf_text_to_u64(&id, hf_text_split(&title, ']'), 10) && id)
        worker.thread_id = id;
    HF_PUSH(&inspector->workers, worker);
}

static void end_worker(hf_inspector *inspector, hf_text session_id)
{
    for (size_t i = 0; i < inspector->workers.count; i++)
        if (hf_text_is(session_id, inspector->workers.items[i].session_id))
            inspector->workers.items[i].has_ended = true;
    if (inspector->request.worker && hf_text_is(session_id, inspector->request.worker))
        give_up_request(inspector);
}

static void on_chunk(hf_inspector *inspector, const message *m)
{
    hf_sink *chunks = inspector->request.chunks_out;
    if (!chunks)
        return;
    hf_sink_write(chunks, hf_sink_contents(&m->chunk));
    inspector->chunk_bytes += m->chunk.length;
    hf_report_progress("receiving", inspector->chunk_bytes, 0);
    if (chunks->failure)
        (void)hf_sink_flush(chunks, &inspector->failure);
}

static void on_event(hf_inspector *inspector, const message *m)
{
    hf_text method = hf_sink_contents(&m->method);
    if (hf_text_is(method, "NodeRuntime.waitingForDebugger"))
        inspector->state = HF_PROGRAM_UNSTARTED;
    else if (hf_text_is(method, "NodeRuntime.waitingForDisconnect") ||
             (hf_text_is(method, "Runtime.executionContextDestroyed") &&
              m->context_id == MAIN_CONTEXT))
        inspector->state = HF_PROGRAM_ENDED;
    else if (hf_text_is(method, "Inspector.targetCrashed"))
        hf_error_set(&inspector->failure, HF_TRUNCATED, HF_NO_OFFSET, "the tab crashed");
    else if (hf_text_is(method, "NodeWorker.attachedToWorker"))
        add_worker(inspector, m);
    else if (hf_text_is(method, "NodeWorker.detachedFromWorker"))
        end_worker(inspector, hf_sink_contents(&m->worker));
}

/* Gives the message of a worker that this one carries, if any. The caller frees that. */
static hf_sink act_on(hf_inspector *inspector, hf_text bytes)
{
    hf_source *source = hf_source_from_memory(bytes.length ? bytes : hf_text_of(""), 0);
    message m = {.json = hf_json_open(source), .bytes = bytes};
    read_message(&m, inspector->request.member);
    hf_text method = hf_sink_contents(&m.method);
    hf_error why;
    if (hf_json_finish(m.json, &why) != HF_OK)
        hf_error_set(&inspector->failure, HF_MALFORMED, HF_NO_OFFSET,
                     "the inspector sent an invalid message: %s", why.message);
    else if (inspector->request.method && m.id == inspector->request_id)
        on_reply(inspector, &m);
    else if (hf_text_is(method, "HeapProfiler.addHeapSnapshotChunk"))
        on_chunk(inspector, &m);
    else
        on_event(inspector, &m);
    if (!hf_text_is(method, "NodeWorker.receivedMessageFromWorker"))
        hf_sink_reset(&m.from_worker);
    hf_sink_free(&m.method);
    hf_sink_free(&m.complaint);
    hf_sink_free(&m.chunk);
    hf_sink_free(&m.worker);
    hf_sink_free(&m.worker_title);
    hf_json_close(m.json);
    hf_source_close(source);
    return m.from_worker;
}

static void on_message(void *context, hf_text bytes)
{
    hf_inspector *inspector = context;
    if (inspector->failure.status != HF_OK)
        return;
    if (inspector->listener)
        inspector->listener(inspector->listener_context, bytes);
    hf_sink carried = act_on(inspector, bytes);
    if (carried.length && inspector->request.worker) {
        hf_sink ignored = act_on(inspector, hf_sink_contents(&carried));
        hf_sink_free(&ignored);
    }
    hf_sink_free(&carried);
}

hf_status hf_inspector_receive(hf_inspector *inspector, hf_error *err)
{
    hf_status status = HF_OK;
    if (inspector->failure.status == HF_OK)
        status = hf_websocket_receive(inspector->socket, on_message, inspector, err);
    if (inspector->failure.status == HF_OK)
        return status;
    *err = inspector->failure;
    return err->status;
}

/* The caller frees it. */
static char *call_of(int64_t id, const char *method, const char *params)
{
    hf_sink call = {0};
    hf_json_writer json = {.sink = &call};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_integer(&json, "id", id);
    hf_put_string(&json, "method", method);
    hf_sink_puts(hf_put_value(&json, "params"), params ? params : "{}");
    hf_put_end(&json);
    return hf_sink_take(&call);
}

/* Takes over `call`. Nothing awaits the reply to the outer call. */
static char *addressed_to(const char *worker, char *call)
{
    hf_sink buffer = {0};
    hf_json_writer json = {.sink = &buffer};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_string(&json, "sessionId", worker);
    hf_put_string(&json, "message", call);
    hf_put_end(&json);
    char *params = hf_sink_take(&buffer);
    char *outer = call_of(0, "NodeWorker.sendMessageToWorker", params);
    hf_free(params);
    hf_free(call);
    return outer;
}

static hf_status send_request(hf_inspector *inspector, hf_error *err)
{
    const hf_inspector_request *request = &inspector->request;
    char *call = call_of(++inspector->request_id, request->method, request->params);
    if (request->worker)
        call = addressed_to(request->worker, call);
    hf_status status = hf_websocket_send(inspector->socket, hf_text_of(call), err);
    hf_free(call);
    return status;
}

hf_status hf_inspector_call(hf_inspector *inspector, hf_inspector_request request, hf_error *err)
{
    inspector->request = request;
    inspector->chunk_bytes = 0;
    double end_seconds = hf_now_seconds() + request.patience_seconds;
    hf_status status = send_request(inspector, err);
    while (status == HF_OK && inspector->request.method)
        if (request.patience_seconds == 0 || hf_websocket_has_news(inspector->socket))
            status = hf_inspector_receive(inspector, err);
        else if (hf_now_seconds() >= end_seconds)
            give_up_request(inspector);
    inspector->request = (hf_inspector_request){0};
    bool refused = request.refused && *request.refused;
    if (status == HF_OK && request.chunks_out && !refused && inspector->chunk_bytes == 0)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "the inspector sent an empty snapshot");
    return status;
}
