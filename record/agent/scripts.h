/* A temporary folder with heapflame's JavaScript, and the socket on which that calls back. */
#ifndef HF_RECORD_AGENT_SCRIPTS_H
#define HF_RECORD_AGENT_SCRIPTS_H

#include "base/error.h"
#include "record/plan.h"

typedef struct {
    char *folder; /* NULL once it is closed */
    char *address;
    int listener;
} hf_scripts;

/* The caller closes *out in any case. */
hf_status hf_scripts_open(hf_scripts *out, hf_error *err);

/*
 * Tells the preload to follow the plan. Gives the NODE_OPTIONS that load it, which the caller frees
 * in any case.
 */
hf_status hf_scripts_plan(char **node_options, const hf_scripts *scripts,
                          const hf_record_plan *plan, const char *staging, hf_error *err);

/* Whether the preload has said that this process only starts others, as npm does. */
bool hf_scripts_know_launcher(const hf_scripts *scripts, int pid);

/*
 * Node does not start if a script in its NODE_OPTIONS is missing. So `keeps_preload` leaves the
 * scripts, with nothing to do, for a descendant of the program that may yet start.
 */
void hf_scripts_close(hf_scripts *scripts, bool keeps_preload);

#endif
