#include "record/relay.h"

#include "record/scripts.h"

#include <signal.h>

struct hf_relay {
    hf_subject *subject;
    hf_link *link;
    char *order;
    hf_control control;
    hf_started node;
    bool running;
};

static void hear(void *context, const hf_peer *peer, hf_text verb, hf_text rest)
{
    hf_relay *relay = context;
    hf_error unimportant; /* the next receive says why */
    if (hf_text_is(verb, "hello"))
        hf_control_order(&relay->control, peer->process, "trace %s", relay->order);
    else if (hf_text_is(verb, "call"))
        (void)hf_websocket_send(relay->link->socket, rest, &unimportant);
    else
        hf_subject_hear(relay->subject, verb, rest);
    if (hf_text_is(verb, "traced") || hf_text_is(verb, "problem"))
        relay->subject->is_tracing = false;
}

/* An inspector writes its JSON on one line. */
static void pass_on(void *context, hf_text message)
{
    hf_relay *relay = context;
    if (!hf_text_contains(message, "\n"))
        hf_control_order(&relay->control, HF_EVERY_PROCESS, "message %.*s", HF_TEXT_ARGS(message));
}

static hf_status start_node(hf_relay *relay, hf_error *err)
{
    char *script = hf_format("%s/" HF_RELAY_SCRIPT, relay->control.folder);
    const char *words[] = {hf_system_node(), script, relay->control.address, NULL};
    /* It runs apart, so that it can still undo its changes after Ctrl-C. */
    hf_start_options options = {words, .node_options = "", .streams = HF_STREAMS_APART};
    int failure = hf_system_start(&relay->node, &options);
    hf_free(script);
    relay->running = !failure;
    if (failure)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "it needs `node` on PATH: %s", strerror(failure));
    return HF_OK;
}

hf_relay *hf_relay_start(hf_subject *subject, hf_link *link, const char *worker, const char *order)
{
    hf_relay *relay = HF_NEW(hf_relay, 1);
    *relay = (hf_relay){subject, link, .order = hf_format("%s %s", worker ? worker : "", order)};
    hf_error err;
    if (hf_control_open(&relay->control, hear, relay, &err) != HF_OK ||
        hf_scripts_write(&relay->control, &err) != HF_OK || start_node(relay, &err) != HF_OK) {
        hf_warn(subject->warnings, "tracing failed: %s", err.message);
        hf_relay_free(relay);
        return NULL;
    }
    hf_inspector_listen(link->inspector, pass_on, relay);
    subject->is_tracing = true;
    return relay;
}

hf_status hf_relay_step(hf_relay *relay, hf_error *err)
{
    hf_control_poll(&relay->control, relay->link->connection.socket);
    hf_ending ending;
    if (relay->subject->is_tracing && hf_system_has_ended(&ending, relay->node)) {
        relay->running = relay->subject->is_tracing = false;
        hf_warn(relay->subject->warnings, "tracing failed: node ended with status %d",
                ending.exit_status);
    }
    return hf_connection_has_news(&relay->link->connection)
               ? hf_inspector_receive(relay->link->inspector, err)
               : HF_OK;
}

void hf_relay_hurry(hf_relay *relay)
{
    hf_control_order(&relay->control, HF_EVERY_PROCESS, "stop-tracing");
}

void hf_relay_free(hf_relay *relay)
{
    if (!relay)
        return;
    hf_inspector_listen(relay->link->inspector, NULL, NULL);
    if (relay->running)
        hf_system_signal(relay->node, SIGKILL);
    for (hf_ending ending; relay->running && !hf_system_has_ended(&ending, relay->node);)
        hf_system_wait(NULL, 0);
    hf_scripts_remove(&relay->control, false);
    hf_control_close(&relay->control);
    hf_free(relay->order);
    hf_free(relay);
}
