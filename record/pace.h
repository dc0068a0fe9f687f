/*
 * How long `diagnose` lets the program run between snapshots. The machine may be busy, and traffic
 * uneven, so that is measured in what the program has done as well as in time.
 */
#ifndef HF_RECORD_PACE_H
#define HF_RECORD_PACE_H

#include "record/subject.h"
#include "record/work.h"

/* An amount of the program's running. */
typedef struct {
    double seconds;
    int64_t allocated_bytes; /* by all threads; a lower bound */
    int64_t heap_bytes;      /* that their heaps gained */
    uint32_t runs;           /* of the work */
} hf_stretch;

typedef struct {
    hf_subject *subject;
    hf_work work;
    double end_seconds;  /* by the clock; pauses put it off */
    double idle_seconds; /* the longest wait for the program to do anything */
    hf_stretch mark;     /* the totals when the present stretch began */
    bool has_hinted;
} hf_pacer;

/* The program runs on during analysis, so a stretch begins as soon as a snapshot is there. */
void hf_begin_stretch(hf_pacer *pacer);
hf_stretch hf_stretch_so_far(const hf_pacer *pacer);

/* Too little was allocated to tell a leak from none. */
bool hf_stretch_is_idle(hf_stretch stretch);

/*
 * These return early if the subject cannot go on. The first waits until the program has started and
 * done its first work, which is then the present stretch.
 */
hf_status hf_warm_up(hf_pacer *pacer, hf_error *err);

/* Until a leak would show. A program that a snapshot pauses for long runs for longer. */
hf_status hf_run_enough(hf_pacer *pacer, double pause_seconds, double most_seconds, hf_error *err);

/* Until it has done as much as in `model`. */
hf_status hf_run_like(hf_pacer *pacer, hf_stretch model, double most_seconds, hf_error *err);

#endif
