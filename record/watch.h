/* Takes snapshots of a running program until they give a sure verdict, and then traces the leak. */
#ifndef HF_RECORD_WATCH_H
#define HF_RECORD_WATCH_H

#include "record/assess.h"
#include "record/pace.h"

typedef enum {
    HF_WATCH_CUT_SHORT, /* the program ended, or the user interrupted */
    HF_WATCH_SURE,
    HF_WATCH_IDLE,
    HF_WATCH_OUT_OF_TIME,
} hf_watch_end;

typedef struct {
    /* The caller sets these. */
    hf_pacer pacer;
    const hf_request *request;
    double chasing_seconds; /* the longest wait for slow growth to pass the noise floor */

    hf_window window; /* only its snapshots stay staged, of the threads that have them all */
    hf_assessment assessment; /* of that window */
    hf_stretch interval;      /* between two of its snapshots */
    double warm_seconds;      /* when the warm-up ended, by the clock */
    double ran_seconds;       /* in the stretches so far */
    hf_watch_end end;
} hf_watch;

/* The caller frees the assessment's probes in any case. */
hf_status hf_watch_for_leak(hf_watch *watch, hf_error *err);

/* Sets the subject's `trace`, or warns. The assessment must have probes. */
void hf_watch_trace(hf_watch *watch);

#endif
