/* Whether a process keeps gaining memory that its heaps do not explain. */
#ifndef HF_HEAPSNAP_SERIES_NATIVE_H
#define HF_HEAPSNAP_SERIES_NATIVE_H

#include "heapsnap/compare/history.h"
#include "heapsnap/leaks/finding.h"
#include "heapsnap/series/memory_log.h"

/* The holder of a finding that is in no snapshot. */
#define HF_NATIVE_HOLDER "(outside the heap)"

typedef enum {
    HF_NATIVE_UNKNOWN, /* the log has fewer than two snapshots */
    HF_NATIVE_EXPLAINED,
    HF_NATIVE_SLIGHT, /* it kept growing, by less than the floor */
    HF_NATIVE_GROWING,
    HF_NATIVE_IGNORED, /* it is growing, and the user knows */
} hf_native_trend;

typedef struct {
    hf_native_trend trend;
    HF_ARRAY(int64_t) rss_bytes; /* after each snapshot */
    int64_t unexplained_bytes;   /* of its gain from the first to the last */
    int64_t duration_ms;
    int64_t floor_bytes;
} hf_native_growth;

/*
 * `heap_gain_bytes` is what the snapshots of all the process's threads gained from first to last.
 * The floor is at least `least_floor_bytes`. The caller frees `rss_bytes.items`.
 */
hf_native_growth hf_judge_native(const hf_memory_log *log, int64_t heap_gain_bytes,
                                 int64_t least_floor_bytes);

/*
 * The finding for a process whose RSS keeps growing, with the few classes of `history` whose
 * objects grew most in number. The caller clears it.
 */
hf_finding hf_explain_native(const hf_native_growth *native, const hf_history *history);

#endif
