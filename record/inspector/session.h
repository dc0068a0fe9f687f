/* The inspector protocol: calls, their results, and the few events that a recording needs. */
#ifndef HF_RECORD_INSPECTOR_SESSION_H
#define HF_RECORD_INSPECTOR_SESSION_H

#include "record/inspector/websocket.h"

typedef struct hf_inspector hf_inspector;

typedef enum {
    HF_PROGRAM_RUNNING,
    HF_PROGRAM_UNSTARTED, /* it waits for a debugger */
    HF_PROGRAM_ENDED,     /* its heap stays until we disconnect */
} hf_program_state;

/* A Node worker, which is reached through the main thread. */
typedef struct {
    char *session_id;
    uint64_t thread_id;
    bool has_ended;
} hf_worker;

typedef HF_ARRAY(hf_worker) hf_workers;

/* The socket stays the caller's. */
hf_inspector *hf_inspector_new(hf_websocket *socket);
void hf_inspector_free(hf_inspector *inspector);

typedef struct {
    const char *method;
    const char *params;      /* JSON, or NULL */
    const char *member;      /* of the result, or NULL */
    hf_sink *member_out;     /* gets that member's JSON */
    hf_sink *chunks_out;     /* gets a snapshot as it arrives, or NULL */
    bool *refused;           /* if not NULL, an error in reply sets this and is no failure */
    const char *worker;      /* its session id, or NULL. A worker that ends has refused */
    double patience_seconds; /* if not 0, a longer silence is a refusal */
} hf_inspector_request;

/* Sends the request and waits for its result. HF_TRUNCATED says that the program has gone. */
hf_status hf_inspector_call(hf_inspector *inspector, hf_inspector_request request, hf_error *err);

/* Takes in events. Waits until some bytes have arrived. */
hf_status hf_inspector_receive(hf_inspector *inspector, hf_error *err);

/* What the events so far say. */
hf_program_state hf_inspector_state(const hf_inspector *inspector);

/* Every worker that was announced since NodeWorker.enable, in that order. */
const hf_workers *hf_inspector_workers(const hf_inspector *inspector);

/* From now on, the listener also gets each message as it is. NULL ends that. */
void hf_inspector_listen(hf_inspector *inspector, hf_message_handler *listener, void *context);

#endif
