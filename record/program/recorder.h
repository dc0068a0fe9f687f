/*
 * A program under observation, whether heapflame started it (launch.c) or attached to it
 * (attach.c). `record` and `diagnose` decide when to act, and this does it.
 */
#ifndef HF_RECORD_PROGRAM_RECORDER_H
#define HF_RECORD_PROGRAM_RECORDER_H

#include "record/agent/scripts.h"
#include "record/process/process.h"

/* A descendant, as the system's process tree shows it. It may run anything. */
typedef struct {
    int pid;
    uint64_t start_ticks;
    double noticed_seconds; /* since when it runs JavaScript that we have no way into, or 0 */
} hf_relative;

typedef struct {
    hf_process_family family;
    HF_ARRAY(hf_relative) relatives; /* that live */
    double next_census_seconds;
    bool was_running; /* before we came, so it is past its start */
    bool has_ended;   /* or there is nothing more to record */

    /* Of one that we started: */
    const char *const *command; /* ends in NULL */
    hf_scripts scripts;
    hf_started child;
    bool is_running;
    hf_ending ending; /* zero if we stopped it as planned */
    int interrupts_handled;
    int unrelayed_signal; /* sent to the child, but not yet to its descendants */

    const char *address; /* of one that we reached by that */
} hf_recorder;

/*
 * Starts the program or attaches to it. Interrupts must be caught until it is closed. The caller
 * closes and then clears *out in any case, and does not move it.
 */
hf_status hf_recorder_open(hf_recorder *out, const hf_whereabouts *whereabouts,
                           const hf_record_plan *plan, const char *staging, hf_warnings *warnings,
                           hf_error *err);

/*
 * Saves what is left to save, unless `status` is a failure. It stops a program that we started,
 * and leaves another running. Returns the first failure.
 */
hf_status hf_recorder_close(hf_recorder *recorder, hf_status status, hf_error *err);
void hf_recorder_clear(hf_recorder *recorder);

/* Waits a moment, also on `other_socket`, takes in what happened, and does what is due. */
hf_status hf_recorder_step(hf_recorder *recorder, int other_socket, hf_error *err);

/* The same without the wait. */
hf_status hf_recorder_catch_up(hf_recorder *recorder, hf_error *err);

/* Only waits, for up to 2 ms. True if a socket can be read. */
bool hf_recorder_wait_briefly(const hf_recorder *recorder);

/* False once it has ended, or the user has interrupted. */
bool hf_recorder_goes_on(const hf_recorder *recorder);

/* Waits until each thread has given a new reading, or is blocked. */
hf_status hf_recorder_refresh(hf_recorder *recorder, hf_error *err);

/* Takes the next round of snapshots, of every thread. */
hf_status hf_recorder_snapshot(hf_recorder *recorder, hf_staged_type type, hf_error *err);

/* The same of one thread alone. */
hf_status hf_recorder_snapshot_thread(hf_recorder *recorder, hf_thread *thread, hf_error *err);

#endif
