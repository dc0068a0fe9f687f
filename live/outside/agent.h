/* Drives heapflame-outside.js in a program's main thread. */
#ifndef HF_LIVE_OUTSIDE_AGENT_H
#define HF_LIVE_OUTSIDE_AGENT_H

#include "heapsnap/outside/kinds.h"
#include "record/process/process.h"

/* With `loads_library`, it gets our addon too, where that loads. It leaves after `seconds`. */
hf_status hf_outside_enter(hf_process *process, bool loads_library, double seconds, hf_error *err);

/* Asks every thread for a full garbage collection, and waits for the main thread's. */
hf_status hf_outside_collect(hf_process *process, hf_error *err);

/* With `trims`, malloc first gives its free pages back, if the addon is there. */
hf_status hf_outside_measure(hf_outside_reading *out, hf_process *process, bool trims,
                             hf_error *err);

/* Sets *has_started unless the addon is missing, or is not tested on this version of Node. */
hf_status hf_outside_start_sampling(bool *has_started, hf_process *process, hf_outside_kind kind,
                                    hf_error *err);

/* Undoes all that can be undone, and adds the stacks' JSON to *stacks, if there are any. */
hf_status hf_outside_leave(hf_sink *stacks, hf_process *process, hf_error *err);

#endif
