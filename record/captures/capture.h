/* The ways to see a heap, what each would cost a process, and the choice among them. */
#ifndef HF_RECORD_CAPTURES_CAPTURE_H
#define HF_RECORD_CAPTURES_CAPTURE_H

#include "record/captures/cost.h"
#include "record/process/process.h"

struct hf_capture {
    const char *name;
    /* Gets what it needs, and gives its cost to the process; or says why it cannot be used. */
    hf_status (*prepare)(hf_cost *out, hf_process *process, hf_error *err);
    /* Stages a snapshot of each of these threads, now or later. It may use the list up. */
    void (*take)(hf_process *process, hf_threads *threads, hf_staged_type type);
};

extern const hf_capture hf_v8_capture, hf_direct_capture;

/* It has no `take`: its one profile keeps running, and live/sampling/ polls that. */
extern const hf_capture hf_sampling_capture;

/*
 * Sets the process's `capture`, to the one that the user named or to the best that does no harm.
 * Where that is sampling, it also fails, since there can be no snapshot.
 */
hf_status hf_choose_capture(hf_process *process, hf_error *err);

/* Starts to save the thread's allocation profile, as it is now. */
void hf_take_profile(hf_thread *thread, hf_staged_type type);

/* Connects to the inspector of a process of this machine, unless there is a connection already. */
hf_status hf_reach_inspector(hf_process *process, bool vacates_port, hf_error *err);

/* Updates `handles_sigusr1`, and says whether a direct read could tell. */
bool hf_look_for_sigusr1(hf_process *process);

/* Keeps a copy of a heap that nears its limit, in a program that we started. */
void hf_copy_if_filling(hf_process *process);

/* Once the process has ended: stages that copy if it died, and lets go of it in any case. */
void hf_save_last_look(hf_process *process);

#endif
