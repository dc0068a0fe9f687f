#include "record/inspector.h"

#include "base/json.h"
#include "base/phase.h"

#include <inttypes.h>

enum { MAIN_CONTEXT = 1 };

struct hf_inspector {
    hf_websocket *socket;
    hf_program_state state;
    hf_inspector_request request; /* zeroed once it is answered */
    int64_t request_id;
    uint64_t chunk_bytes;
    hf_error failure; /* the first one, which sticks */
};

/* A message's members come in any order, so it is acted on only when all are read. */
typedef struct {
    hf_json *json;
    hf_text bytes;
    int64_t id, context_id;
    hf_sink method, complaint, chunk;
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
    hf_free(inspector);
}

hf_program_state hf_inspector_state(const hf_inspector *inspector)
{
    return inspector->state;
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

static void read_params(message *m)
{
    hf_json_enter_object(m->json);
    for (hf_text key; hf_json_key(m->json, &key);)
        if (hf_text_is(key, "chunk"))
            hf_sink_write(&m->chunk, hf_json_string(m->json));
        else if (hf_text_is(key, "executionContextId"))
            m->context_id = hf_json_integer(m->json);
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
            m->member = hf_text_take(m->bytes, hf_json_offset(m->json));
            m->member = hf_text_drop(m->member, m->member.length - length);
        } else if (type == HF_JSON_OBJECT) {
            uint64_t start = hf_json_offset(m->json) - 1;
            hf_json_skip(m->json);
            m->member = hf_text_drop(hf_text_take(m->bytes, hf_json_offset(m->json)), start);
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

static void on_event(hf_inspector *inspector, const message *m)
{
    hf_text method = hf_sink_contents(&m->method);
    hf_sink *chunks = inspector->request.chunks_out;
    if (hf_text_is(method, "HeapProfiler.addHeapSnapshotChunk") && chunks) {
        hf_sink_write(chunks, hf_sink_contents(&m->chunk));
        inspector->chunk_bytes += m->chunk.length;
        hf_report_progress("receiving", inspector->chunk_bytes, 0);
        if (chunks->failure)
            (void)hf_sink_flush(chunks, &inspector->failure);
    } else if (hf_text_is(method, "NodeRuntime.waitingForDebugger")) {
        inspector->state = HF_PROGRAM_UNSTARTED;
    } else if (hf_text_is(method, "NodeRuntime.waitingForDisconnect") ||
               (hf_text_is(method, "Runtime.executionContextDestroyed") &&
                m->context_id == MAIN_CONTEXT)) {
        inspector->state = HF_PROGRAM_ENDED;
    } else if (hf_text_is(method, "Inspector.targetCrashed")) {
        hf_error_set(&inspector->failure, HF_TRUNCATED, HF_NO_OFFSET, "the tab crashed");
    }
}

static void on_message(void *context, hf_text bytes)
{
    hf_inspector *inspector = context;
    if (inspector->failure.status != HF_OK)
        return;
    hf_source *source = hf_source_from_memory(bytes.length ? bytes : hf_text_of(""), 0);
    message m = {.json = hf_json_open(source), .bytes = bytes};
    read_message(&m, inspector->request.member);
    hf_error why;
    if (hf_json_finish(m.json, &why) != HF_OK)
        hf_error_set(&inspector->failure, HF_MALFORMED, HF_NO_OFFSET,
                     "the inspector sent an invalid message: %s", why.message);
    else if (inspector->request.method && m.id == inspector->request_id)
        on_reply(inspector, &m);
    else
        on_event(inspector, &m);
    hf_sink_free(&m.method);
    hf_sink_free(&m.complaint);
    hf_sink_free(&m.chunk);
    hf_json_close(m.json);
    hf_source_close(source);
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

hf_status hf_inspector_call(hf_inspector *inspector, hf_inspector_request request, hf_error *err)
{
    inspector->request = request;
    inspector->chunk_bytes = 0;
    char *call =
        hf_format("{\"id\":%" PRId64 ",\"method\":\"%s\",\"params\":%s}", ++inspector->request_id,
                  request.method, request.params ? request.params : "{}");
    hf_status status = hf_websocket_send(inspector->socket, hf_text_of(call), err);
    hf_free(call);
    while (status == HF_OK && inspector->request.method)
        status = hf_inspector_receive(inspector, err);
    inspector->request = (hf_inspector_request){0};
    if (status == HF_OK && request.chunks_out && inspector->chunk_bytes == 0)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "the inspector sent an empty snapshot");
    return status;
}
