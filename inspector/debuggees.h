/* Asks an inspector what it has to inspect, and chooses one. */
#ifndef HF_INSPECTOR_DEBUGGEES_H
#define HF_INSPECTOR_DEBUGGEES_H

#include "inspector/carriers/connection.h"

typedef struct {
    char *id, *type, *title, *url;
    /* Of its WebSocket. The host and port that the list names are dropped unread. */
    char *path;
} hf_debuggee;

/*
 * `wanted` is an id, or part of a title or URL; NULL takes the only program or tab.
 * HF_LIMIT says that the port lists nothing. The caller clears *out in any case.
 */
hf_status hf_debuggee_find(hf_debuggee *out, hf_address *address, const char *wanted,
                           double timeout_seconds, hf_error *err);

/* The same from a list in hand, such as a browser's reply to Target.getTargets. */
hf_status hf_debuggee_choose(hf_debuggee *out, hf_text list, const char *wanted, hf_error *err);

#define HF_BROWSER_PATH "/devtools/browser"

/* The path of the WebSocket of the whole browser at the address. The caller frees *out. */
hf_status hf_find_browser_path(char **out, hf_address *address, double timeout_seconds,
                               hf_error *err);

void hf_debuggee_clear(hf_debuggee *debuggee);

#endif
