#include "inspector/inspector.h"

#include "base/json_writer.h"
#include "base/phase.h"
#include "inspector/message.h"

extern const hf_text hf_embedded_heapflame_probes_js;

void hf_inspector_clear(hf_inspector *inspector)
{
    hf_carrier_close(&inspector->carrier);
    hf_free(inspector->tab_session);
    hf_free(inspector->unanswered.items);
    *inspector = (hf_inspector){.carrier.connection.socket = HF_NO_SOCKET};
}

/* Calls */

/* The caller frees it. */
static char *message_of(hf_rpc call, const char *session)
{
    hf_sink message = {0};
    hf_json_writer json = {.sink = &message};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_integer(&json, "id", call.id);
    hf_put_string(&json, "method", call.method);
    hf_sink_puts(hf_put_value(&json, "params"), call.params ? call.params : "{}");
    if (session)
        hf_put_string(&json, "sessionId", session);
    hf_put_end(&json);
    return hf_sink_take(&message);
}

/* A worker of Node is reached through the main thread. This takes over `message`. */
static char *addressed_to(const char *worker, char *message)
{
    hf_sink buffer = {0};
    hf_json_writer json = {.sink = &buffer};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_string(&json, "sessionId", worker);
    hf_put_string(&json, "message", message);
    hf_put_end(&json);
    char *params = hf_sink_take(&buffer);
    char *outer = message_of((hf_rpc){"NodeWorker.sendMessageToWorker", .params = params}, NULL);
    hf_free(params);
    hf_free(message);
    return outer;
}

void hf_inspector_send(hf_inspector *inspector, hf_rpc call)
{
    if (!inspector->unanswered.count)
        inspector->heard_seconds = hf_now_seconds();
    call.id = ++inspector->last_id;
    bool is_flat = call.worker && inspector->has_flat_sessions;
    char *message = message_of(call, is_flat ? call.worker : inspector->tab_session);
    if (call.worker && !is_flat)
        message = addressed_to(call.worker, message);
    /* What the program said before it went away is still worth reading. */
    hf_error why;
    if (inspector->failure.status == HF_OK &&
        hf_carrier_send(&inspector->carrier, hf_text_of(message), &why) == HF_IO)
        inspector->failure = why;
    hf_free(message);
    call.method = call.params = NULL;
    HF_PUSH(&inspector->unanswered, call);
}

static void answer(hf_inspector *inspector, size_t index, hf_text reply)
{
    hf_rpc call = inspector->unanswered.items[index];
    inspector->unanswered.items[index] = HF_LAST(&inspector->unanswered);
    inspector->unanswered.count--;
    if (call.on_reply)
        call.on_reply(&call, reply);
}

/* Of one worker, or of all threads if that is NULL. */
static void abandon_calls(hf_inspector *inspector, const char *worker)
{
    for (size_t i = inspector->unanswered.count; i-- > 0;) {
        const char *addressee = inspector->unanswered.items[i].worker;
        if (!worker || (addressee && strcmp(addressee, worker) == 0))
            answer(inspector, i, (hf_text){0});
    }
}

void hf_inspector_forget(hf_inspector *inspector, const void *context)
{
    for (size_t i = 0; i < inspector->unanswered.count; i++)
        if (inspector->unanswered.items[i].context == context)
            inspector->unanswered.items[i].on_reply = NULL;
}

/* Replies and events */

static void take_reply(hf_inspector *inspector, hf_text reply)
{
    if (hf_message_check(reply, &inspector->failure) != HF_OK)
        return;
    int64_t id = hf_message_number(reply, "id");
    for (size_t i = 0; i < inspector->unanswered.count; i++) {
        if (inspector->unanswered.items[i].id == id) {
            answer(inspector, i, reply);
            return;
        }
    }
}

static void act_on(hf_inspector *inspector, const char *worker, const char *method, hf_text message)
{
    if (!method[0])
        take_reply(inspector, message);
    else if (inspector->on_event)
        inspector->on_event(inspector->context, (hf_event){worker, hf_text_of(method), message});
}

/* The session of the worker or frame that a message comes from or tells of, or NULL. Free it. */
static char *worker_of(const hf_inspector *inspector, hf_text method, hf_text message)
{
    bool tells_of_one = hf_text_starts(method, "NodeWorker.") ||
                        (inspector->has_flat_sessions && hf_text_starts(method, "Target."));
    if (!tells_of_one && !(inspector->has_flat_sessions && method.length))
        return NULL;
    char *session = hf_message_string(message, tells_of_one ? "params.sessionId" : "sessionId");
    if (session[0] && !(inspector->tab_session && strcmp(session, inspector->tab_session) == 0))
        return session;
    hf_free(session);
    return NULL;
}

static void on_message(void *context, hf_text message)
{
    hf_inspector *inspector = context;
    if (inspector->failure.status != HF_OK)
        return;
    inspector->heard_seconds = hf_now_seconds();
    char *method = hf_message_string(message, "method");
    char *worker = worker_of(inspector, hf_text_of(method), message);
    if (strcmp(method, "NodeWorker.receivedMessageFromWorker") == 0) {
        char *inner = hf_message_string(message, "params.message");
        char *inner_method = hf_message_string(hf_text_of(inner), "method");
        act_on(inspector, worker, inner_method, hf_text_of(inner));
        hf_free(inner_method);
        hf_free(inner);
    } else {
        act_on(inspector, worker, method, message);
    }
    bool has_ended = strcmp(method, "NodeWorker.detachedFromWorker") == 0 ||
                     strcmp(method, "Inspector.targetCrashed") == 0 ||
                     strcmp(method, "Target.detachedFromTarget") == 0;
    if (has_ended && worker)
        abandon_calls(inspector, worker);
    else if (has_ended)
        hf_error_set(&inspector->failure, HF_TRUNCATED, HF_NO_OFFSET, "the tab crashed or closed");
    hf_free(worker);
    hf_free(method);
}

hf_status hf_inspector_receive(hf_inspector *inspector, hf_error *err)
{
    if (inspector->failure.status == HF_OK &&
        hf_carrier_receive(&inspector->carrier, on_message, inspector, err) != HF_OK &&
        inspector->failure.status == HF_OK)
        inspector->failure = *err;
    if (inspector->failure.status == HF_OK)
        return HF_OK;
    abandon_calls(inspector, NULL);
    *err = inspector->failure;
    return err->status;
}

/* Waiting for one reply */

typedef struct {
    hf_sink *out;
    bool has_come;
} awaited;

static void keep_reply(const hf_rpc *call, hf_text reply)
{
    awaited *wait = call->context;
    wait->has_come = reply.length > 0;
    if (wait->out)
        hf_sink_write(wait->out, reply);
}

hf_status hf_inspector_ask(hf_sink *out, hf_inspector *inspector, hf_rpc call, hf_error *err)
{
    awaited wait = {.out = out};
    call.on_reply = keep_reply;
    call.context = &wait;
    hf_inspector_send(inspector, call);
    inspector->heard_seconds = hf_now_seconds();
    const hf_connection *connection = &inspector->carrier.connection;
    hf_status status = HF_OK;
    while ((status = hf_inspector_receive(inspector, err)) == HF_OK && !wait.has_come &&
           (status = hf_check_patience(inspector->heard_seconds, connection->timeout_seconds,
                                       err)) == HF_OK)
        hf_system_wait(&connection->socket, 1);
    hf_inspector_forget(inspector, &wait);
    return wait.has_come ? HF_OK : status;
}

char *hf_evaluation_params(char *expression, bool awaits_promise)
{
    hf_sink params = {0};
    hf_json_writer json = {.sink = &params};
    hf_put_object(&json, NULL, HF_JSON_TIGHT);
    hf_put_string(&json, "expression", expression);
    /* Not `includeCommandLineAPI`: that crashes a Node 20 that has just run its last line. */
    hf_put_boolean(&json, "awaitPromise", awaits_promise);
    hf_put_boolean(&json, "returnByValue", true);
    hf_put_boolean(&json, "silent", true);
    hf_put_end(&json);
    hf_free(expression);
    return hf_sink_take(&params);
}

char *hf_probe_params(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *call = hf_vformat(format, arguments);
    va_end(arguments);
    char *expression = hf_format("((module) => {%.*s return module.exports.%s; })({})",
                                 HF_TEXT_ARGS(hf_embedded_heapflame_probes_js), call);
    hf_free(call);
    return hf_evaluation_params(expression, false);
}

hf_status hf_inspector_probe(hf_sink *out, hf_inspector *inspector, char *params, hf_error *err)
{
    hf_status status = hf_inspector_ask(out ? hf_sink_reset(out) : NULL, inspector,
                                        (hf_rpc){"Runtime.evaluate", .params = params}, err);
    hf_free(params);
    return status;
}
