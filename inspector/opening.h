/* Finds the inspector of a Node process on this machine, or has the process open it. */
#ifndef HF_INSPECTOR_OPENING_H
#define HF_INSPECTOR_OPENING_H

#include "inspector/link.h"

typedef struct {
    int pid;
    double timeout_seconds;
    /* Gives the reason why SIGUSR1 must not be sent, or NULL. */
    const char *(*find_danger)(void *context);
    void *context;
    bool vacates_port; /* for relatives, which are set to the same one */
} hf_opening;

/* The caller closes *out in any case, and does not move it. */
hf_status hf_link_to_process(hf_link *out, hf_opening opening, hf_error *err);

#endif
