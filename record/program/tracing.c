#include "record/program/tracing.h"

#include "base/phase.h"
#include "inspector/message.h"
#include "record/captures/capture.h"

#include <inttypes.h>
#include <signal.h>

/*
 * How long the tracer gets to remove its hooks after an interrupt. If it fails to, they remove
 * themselves.
 */
static const double undoing_seconds = 2;

typedef struct {
    hf_thread *thread;
    hf_carrier carrier;
    hf_sink *caught;
    bool is_done;
    hf_error problem;
} relay;

/* Takes over the message. */
static void tell(relay *r, char *message)
{
    hf_error unimportant; /* the next receive says why */
    (void)hf_carrier_send(&r->carrier, hf_text_of(message), &unimportant);
    hf_free(message);
}

/* An inspector writes its JSON on one line. */
static void pass_event(void *context, hf_event event)
{
    relay *r = context;
    const char *session = r->thread->session;
    bool is_its_own = session ? event.worker && strcmp(event.worker, session) == 0 : !event.worker;
    if (is_its_own && !hf_text_contains(event.message, "\n"))
        tell(r, hf_text_copy(event.message));
}

static void pass_reply(const hf_rpc *call, hf_text reply)
{
    if (reply.length && !hf_text_contains(reply, "\n"))
        tell(call->context,
             hf_format("{\"id\":%" PRId64 ",\"reply\":%.*s}", call->tag, HF_TEXT_ARGS(reply)));
}

static void pass_call(void *context, hf_text message)
{
    relay *r = context;
    char *method = hf_message_string(message, "method");
    char *params = hf_text_copy(hf_message_part(message, "params"));
    r->is_done = strcmp(method, "Heapflame.traced") == 0;
    if (r->is_done) {
        char *problem = hf_message_string(message, "params.problem");
        hf_sink_write(r->caught, hf_message_part(message, "params.caught"));
        if (problem[0])
            hf_error_set(&r->problem, HF_IO, HF_NO_OFFSET, "%s", problem);
        hf_free(problem);
    } else {
        (void)hf_thread_call(r->thread,
                             (hf_rpc){method, params, .on_reply = pass_reply, .context = r,
                                      .tag = hf_message_number(message, "id")});
    }
    hf_free(params);
    hf_free(method);
}

static hf_status converse(relay *r, hf_recorder *recorder, hf_work *work, double end_seconds,
                          hf_error *err)
{
    hf_status status = HF_OK;
    for (bool is_stopping = false; status == HF_OK && !r->is_done;) {
        if (!is_stopping && !hf_recorder_goes_on(recorder)) {
            tell(r, hf_format("{\"method\":\"Heapflame.stopTracing\"}"));
            end_seconds = hf_now_seconds() + undoing_seconds;
            is_stopping = true;
        }
        if (r->thread->has_ended)
            return hf_fail(err, HF_IO, HF_NO_OFFSET, "the program ended");
        if (hf_now_seconds() >= end_seconds)
            return hf_fail(err, HF_IO, HF_NO_OFFSET, "the program did not answer");
        if (!is_stopping)
            status = hf_work_start(work, err);
        if (status == HF_OK)
            status = hf_recorder_step(recorder, r->carrier.connection.socket, err);
        hf_error unimportant;
        if (status == HF_OK &&
            hf_carrier_receive(&r->carrier, pass_call, r, &unimportant) != HF_OK && !r->is_done)
            status = hf_fail(err, HF_IO, HF_NO_OFFSET, "its Node process ended");
    }
    if (status == HF_OK && (status = r->problem.status) != HF_OK)
        *err = r->problem;
    return status;
}

/* It runs apart, so that it can still undo its changes after Ctrl-C. */
static hf_status start_relay(hf_started *out, int *socket, const hf_scripts *scripts,
                             const char *node, hf_error *err)
{
    char *script = hf_format("%s/heapflame-relay.js", scripts->folder);
    const char *words[] = {node && node[0] ? node : hf_system_node(), script, scripts->address,
                           NULL};
    int failure = hf_system_start(
        out, &(hf_start_options){words, .node_options = "", .streams = HF_STREAMS_APART});
    hf_free(script);
    if (failure)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "it needs `node` on PATH: %s", strerror(failure));
    for (hf_ending ending; (*socket = hf_system_accept(scripts->listener)) == HF_NO_SOCKET;
         hf_system_wait(&scripts->listener, 1))
        if (hf_system_has_ended(&ending, *out))
            return hf_fail(err, HF_IO, HF_NO_OFFSET, "node ended with status %d",
                           ending.exit_status);
    return HF_OK;
}

hf_status hf_trace_thread(hf_sink *out, hf_recorder *recorder, hf_thread *thread, hf_text plan,
                          double seconds, hf_work *work, hf_error *err)
{
    hf_process *process = thread->process;
    double timeout_seconds = recorder->family.plan->timeout_seconds;
    hf_scripts scripts = {0};
    hf_started node;
    int socket = HF_NO_SOCKET;
    hf_status status = hf_reach_inspector(process, false, err);
    if (status == HF_OK && thread->id && !thread->session)
        status = hf_fail(err, HF_IO, HF_NO_OFFSET, "the inspector does not know the worker");
    if (status == HF_OK && (status = hf_scripts_open(&scripts, err)) == HF_OK)
        status = start_relay(&node, &socket, &scripts, process->node, err);
    if (status == HF_OK) {
        relay r = {thread, hf_carrier_of_lines(socket, timeout_seconds), .caught = out};
        process->on_event = pass_event;
        process->event_context = &r;
        tell(&r, hf_format(
                     "{\"method\":\"Heapflame.trace\",\"params\":{\"limitMs\":%.0f,\"plan\":%.*s}}",
                     seconds * 1000, HF_TEXT_ARGS(plan)));
        status = converse(&r, recorder, work, hf_now_seconds() + seconds + timeout_seconds, err);
        process->on_event = NULL;
        hf_inspector_forget(&process->link.inspector, &r);
        if (status != HF_OK) /* it may be paused */
            (void)hf_thread_call(thread, (hf_rpc){.method = "Debugger.disable"});
        hf_carrier_close(&r.carrier);
        hf_system_signal(node, SIGKILL);
        for (hf_ending ending; !hf_system_has_ended(&ending, node);)
            hf_system_wait(NULL, 0);
    }
    hf_work_stop(work);
    hf_scripts_close(&scripts, false);
    return status;
}
