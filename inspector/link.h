/* Connects to an inspector's port, and leaves again without harming the program. */
#ifndef HF_INSPECTOR_LINK_H
#define HF_INSPECTOR_LINK_H

#include "inspector/debuggees.h"
#include "inspector/inspector.h"

typedef struct {
    hf_inspector inspector;
    hf_address address; /* its port is 0 for a program that has our agent */
    hf_debuggee debuggee;
    bool is_tab, owns_tab;
    int opened_pid;     /* the process whose inspector we opened, or 0 */
    hf_standby standby; /* silences the inspector if we are killed */
} hf_link;

/* These leave *out to be closed in any case. It must not move. */

/* `tab` is an id, or part of a title or URL; it may be NULL. */
hf_status hf_link_to_address(hf_link *out, const char *address, const char *tab,
                             double timeout_seconds, hf_error *err);

/* To a new, empty tab of the browser at the address. Closing the link closes the tab. */
hf_status hf_link_to_new_tab(hf_link *out, const char *address, double timeout_seconds,
                             hf_error *err);

/* To the debuggee and the address that are in *link already. */
hf_status hf_link_connect(hf_link *link, double timeout_seconds, hf_error *err);

/* Also closes an inspector that we opened, or warns that it could not. */
void hf_link_close(hf_link *link, hf_warnings *warnings);

/* Waits a few seconds at most, and says whether the process has stopped listening there. */
bool hf_await_closing(int pid, uint16_t port);

#endif
