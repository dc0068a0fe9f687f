/* Finds an inspector by its address or its process, and keeps one connection to it. */
#ifndef HF_RECORD_INSPECTOR_LINK_H
#define HF_RECORD_INSPECTOR_LINK_H

#include "record/inspector/debuggees.h"
#include "record/inspector/session.h"
#include "record/plan.h"

typedef struct {
    char *name; /* for messages: the address, or the process */
    hf_address address;
    hf_debuggee debuggee;
    bool is_tab;
    int opened_process; /* whose inspector we opened, or 0 */
    hf_connection connection;
    hf_websocket *socket;
    hf_inspector *inspector;
    hf_deputy deputy; /* says farewell if we are killed */
} hf_link;

/* The caller closes *out in any case, and does not move it. */
hf_status hf_link_open(hf_link *out, const hf_whereabouts *whereabouts, double timeout_seconds,
                       hf_error *err);

/*
 * Also closes an inspector that we opened, or warns that it could not. One that is cut short may
 * still be sending.
 */
void hf_link_close(hf_link *link, bool is_cut_short, hf_warnings *warnings);

/*
 * Evaluates an expression in the main thread, and adds its value to *out if that is a number or a
 * string. One that throws adds nothing.
 */
hf_status hf_link_evaluate(hf_sink *out, hf_link *link, const char *expression, hf_error *err);

#endif
