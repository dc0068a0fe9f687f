/* What the user wants recorded. Launching and attaching follow the same plan. */
#ifndef HF_RECORD_PLAN_H
#define HF_RECORD_PLAN_H

#include "base/sink.h"

typedef enum {
    HF_RECORD_PROFILE,   /* sampled allocations */
    HF_RECORD_TIMELINE,  /* one snapshot at the end, with allocation stacks */
    HF_RECORD_SERIES,    /* snapshots at intervals */
    HF_RECORD_DIAGNOSIS, /* snapshots when they are asked for, and none at the end */
} hf_record_mode;

typedef enum {
    HF_CAPTURE_AUTO,
    HF_CAPTURE_V8,
    HF_CAPTURE_DIRECT,
    HF_CAPTURE_SAMPLING
} hf_capture_choice;

typedef struct {
    hf_record_mode mode;
    hf_capture_choice capture;
    bool stacks; /* track where each object was allocated */
    bool near_heap_limit;
    bool follows_tests;  /* a thread waits for heapflame before each test file */
    bool is_endless;     /* it may go on for weeks, so readings are few and are not logged */
    bool waits_at_start; /* a process runs its first line only after hf_process_let_start */
    int64_t interval_bytes;
    bool include_freed;
    uint32_t snapshot_count;
    double every_seconds;
    double duration_seconds;     /* INFINITY for no limit */
    double timeout_seconds;      /* the longest wait for a program that does not answer */
    struct hf_built_heap *built; /* where a direct read leaves its graph, if that is to be drawn */
} hf_record_plan;

/* The program. Exactly one of the first three is set. */
typedef struct {
    const char *const *command; /* ends in NULL */
    int process;
    const char *inspector; /* its address */
    const char *tab;       /* an id, or part of a title or URL; may be NULL */
    bool opens_tab;        /* of its own, in the browser at that address */
} hf_whereabouts;

static inline bool hf_takes_series(const hf_record_plan *plan)
{
    return plan->mode == HF_RECORD_SERIES || plan->mode == HF_RECORD_DIAGNOSIS;
}

static inline bool hf_may_read_directly(const hf_record_plan *plan)
{
    return (plan->capture == HF_CAPTURE_AUTO || plan->capture == HF_CAPTURE_DIRECT) &&
           !plan->near_heap_limit;
}

static inline bool hf_compares_snapshots(const hf_record_plan *plan)
{
    return plan->mode == HF_RECORD_DIAGNOSIS || plan->snapshot_count > 1;
}

/*
 * The inspector's method that starts the recording of a thread, or NULL if none is needed. The
 * caller frees *params in any case.
 */
const char *hf_starting_call(char **params, const hf_record_plan *plan);

/* As in "sampling allocations". */
const char *hf_record_activity(const hf_record_plan *plan);

#endif
