/*
 * The tracer is JavaScript, and needs the connection that took the snapshots. So for an attached
 * program it runs in a Node process of our own, and this passes its messages back and forth.
 */
#ifndef HF_RECORD_RELAY_H
#define HF_RECORD_RELAY_H

#include "record/inspector/link.h"
#include "record/subject.h"

typedef struct hf_relay hf_relay;

/* `worker` is a session id, or NULL for the main thread. Gives NULL with a warning if it fails. */
hf_relay *hf_relay_start(hf_subject *subject, hf_link *link, const char *worker, const char *order);

/* Waits a moment, and passes on what has come. Clears the subject's `is_tracing` at the end. */
hf_status hf_relay_step(hf_relay *relay, hf_error *err);

/* Has the tracer undo its changes now. */
void hf_relay_hurry(hf_relay *relay);

void hf_relay_free(hf_relay *relay);

#endif
