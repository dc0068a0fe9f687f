/* What the snapshots so far say, and so what `diagnose` should do next. */
#ifndef HF_RECORD_ASSESS_H
#define HF_RECORD_ASSESS_H

#include "answers/request.h"
#include "heapsnap/series/series.h"
#include "record/subject.h"

/* Three snapshots show whether growth goes on. They are evenly spaced, so that paces compare. */
enum { HF_WINDOW_SIZE = 3 };

typedef struct {
    uint32_t rounds[HF_WINDOW_SIZE];    /* the numbers of the snapshots, oldest first */
    double ran_seconds[HF_WINDOW_SIZE]; /* until each, without the pauses */
    size_t count;
} hf_window;

typedef struct {
    bool is_made; /* some thread has all the window's snapshots */
    hf_series_verdict verdict;
    bool is_settled;
    /* Of the worst thread: */
    size_t thread;
    hf_sink probes; /* what to trace; empty if no holder grew */
    /* How much longer the intervals must be for what grows under the noise floor to pass it, or 0.
     */
    double wanted_widening;
} hf_assessment;

/* Whether the thread has a staged snapshot of each round. */
bool hf_thread_fills(const hf_subject *subject, const hf_thread *thread, const hf_window *window);

/* Replaces *out, which starts zeroed. Its owner frees `probes`. */
hf_status hf_assess(hf_assessment *out, const hf_subject *subject, const hf_window *window,
                    const hf_request *request, hf_error *err);

#endif
