/* What the snapshots in the window say. */
#ifndef HF_LIVE_PACING_ASSESS_H
#define HF_LIVE_PACING_ASSESS_H

#include "answers/request.h"
#include "live/pacing/pace.h"
#include "record/process/process.h"

typedef struct {
    hf_look look;        /* its first five members */
    hf_thread *thread;   /* the worst; NULL if none has all the window's snapshots */
    int64_t found_bytes; /* that its findings gained in the window */
    hf_sink probes;      /* what to trace in it; empty if no holder grew */
} hf_assessment;

/* Whether the thread has a staged snapshot of each round. */
bool hf_thread_fills(const hf_thread *thread, const hf_window *window);

/* Replaces *out, which starts zeroed. Its owner frees `probes`. */
hf_status hf_assess(hf_assessment *out, const hf_process_family *family, const hf_window *window,
                    const hf_request *request, hf_error *err);

#endif
