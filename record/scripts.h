/* Puts heapflame's JavaScript on disk, in the control socket's folder. */
#ifndef HF_RECORD_SCRIPTS_H
#define HF_RECORD_SCRIPTS_H

#include "record/control.h"
#include "record/plan.h"

#define HF_RELAY_SCRIPT "heapflame-relay.js"

hf_status hf_scripts_write(const hf_control *control, hf_error *err);

/*
 * Tells the preload to follow the plan and write into `staging`. Gives the NODE_OPTIONS that load
 * it, which the caller frees in any case.
 */
hf_status hf_scripts_plan(char **node_options, const hf_control *control,
                          const hf_record_plan *plan, const char *staging, hf_error *err);

/*
 * Node does not start if a script in its NODE_OPTIONS is missing. So `keeps_preload` leaves that
 * script, with nothing to do, for a descendant of the program that may yet start.
 */
void hf_scripts_remove(const hf_control *control, bool keeps_preload);

#endif
