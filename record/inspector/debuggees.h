/* Asks an inspector what it has to inspect, and chooses one. */
#ifndef HF_RECORD_INSPECTOR_DEBUGGEES_H
#define HF_RECORD_INSPECTOR_DEBUGGEES_H

#include "record/inspector/connection.h"

typedef struct {
    char *id, *type, *title, *url;
    /* Of its WebSocket. The host and port that the list names are dropped unread. */
    char *path;
} hf_debuggee;

/*
 * `wanted` is an id, or part of a title or URL; NULL takes the only program or tab.
 * The caller clears *out in any case.
 */
hf_status hf_debuggee_find(hf_debuggee *out, hf_connection *connection, const hf_address *address,
                           const char *wanted, hf_error *err);
void hf_debuggee_clear(hf_debuggee *debuggee);

#endif
