/* The inspector's protocol over any carrier: it matches replies to calls, and tunnels to workers.
 */
#ifndef HF_INSPECTOR_INSPECTOR_H
#define HF_INSPECTOR_INSPECTOR_H

#include "inspector/carriers/carrier.h"

typedef struct hf_rpc hf_rpc;

/* The reply is a whole message, with a result or an error. It is empty if none will ever come. */
typedef void hf_reply_handler(const hf_rpc *call, hf_text reply);

struct hf_rpc {
    const char *method;
    const char *params; /* JSON, or NULL. Neither of these two is kept for the handler */
    const char *worker; /* a worker's or a frame's session, valid until the reply; or NULL */
    hf_reply_handler *on_reply; /* may be NULL */
    void *context;
    int64_t tag; /* the handler's to use */
    int64_t id;
};

typedef struct {
    const char *worker; /* the session that it came from, or NULL */
    hf_text method, message;
} hf_event;

typedef void hf_event_handler(void *context, hf_event event);

typedef struct {
    hf_carrier carrier;
    char *tab_session;          /* if the carrier leads to a whole browser */
    bool has_flat_sessions;     /* as in a browser, where any message names its own session */
    hf_event_handler *on_event; /* may be NULL */
    void *context;
    HF_ARRAY(hf_rpc) unanswered;
    int64_t last_id;
    double heard_seconds; /* the last message, or the call that ended a time with none to await */
    hf_error failure;     /* the first one, which sticks */
} hf_inspector;

void hf_inspector_clear(hf_inspector *inspector);

/* Does not wait. A failure to send shows at the next receive. */
void hf_inspector_send(hf_inspector *inspector, hf_rpc call);

/* Hands over the replies and events that have arrived. HF_TRUNCATED says that the program has gone.
 */
hf_status hf_inspector_receive(hf_inspector *inspector, hf_error *err);

/* Sends the call, waits, and adds its reply to *out, which may be NULL. */
hf_status hf_inspector_ask(hf_sink *out, hf_inspector *inspector, hf_rpc call, hf_error *err);

/* The handlers of calls with this context will not be called. */
void hf_inspector_forget(hf_inspector *inspector, const void *context);

/* The parameters of Runtime.evaluate. It takes over the expression, and the caller frees them. */
char *hf_evaluation_params(char *expression, bool awaits_promise);

/*
 * The same for a call of one of the functions in heapflame-probes.js, as
 * in "measure()". The caller frees them.
 */
char *hf_probe_params(const char *format, ...) HF_PRINTF(1, 2);

/* Runs a probe, waits, and replaces *out by the reply. It takes over `params`. */
hf_status hf_inspector_probe(hf_sink *out, hf_inspector *inspector, char *params, hf_error *err);

#endif
