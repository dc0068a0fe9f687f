/* What a snapshot would do to a program, and whether that may be done unasked. */
#ifndef HF_RECORD_CAPTURES_COST_H
#define HF_RECORD_CAPTURES_COST_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double pause_seconds;
    int64_t memory_bytes; /* that the program would gain */
} hf_cost;

/* An estimate for a heap of small objects, which is the costliest kind. */
hf_cost hf_cost_of_v8_snapshot(int64_t heap_bytes);

typedef enum {
    HF_CHEAP,
    HF_DEAR, /* it may be taken, unless there is a better way */
    HF_STALLS,
    HF_MAY_KILL,
} hf_harm;

typedef struct {
    int64_t room_bytes; /* that the program can still take; negative if that is unknown */
    bool accepts_stall; /* heapflame started the program, or the user asked for snapshots */
    bool has_series;    /* which a change to another capture would make useless */
} hf_circumstances;

hf_harm hf_harm_of(hf_cost cost, hf_circumstances circumstances);

#endif
