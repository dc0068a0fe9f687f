/* Holds every thread of a live process still, for as long as a function runs. */
#ifndef HF_DIRECT_MEMORY_STOP_H
#define HF_DIRECT_MEMORY_STOP_H

#include "base/parallel.h"
#include "direct/memory/space.h"

/*
 * Stops the process, fills in `space->threads`, runs the job on a thread of its own, and lets the
 * process go on. The job refreshes the mappings if it needs them, and must not print, since a
 * terminal can block. A process that was stopped by a signal stays stopped.
 *
 * No signal is sent, and the kernel lets the process go on if we die. A parent of the process must
 * not wait for it on another thread meanwhile.
 */
hf_status hf_while_stopped(hf_space *space, hf_job job, hf_error *err);

struct user_regs_struct;

hf_thread hf_thread_of(int id, const struct user_regs_struct *registers);

#endif
