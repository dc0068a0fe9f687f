/* How old each object of the newest snapshot is, for choosing what to watch and how to reach it. */
#ifndef HF_HEAPSNAP_TRACING_AGES_H
#define HF_HEAPSNAP_TRACING_AGES_H

#include "heapsnap/compare/history.h"
#include "heapsnap/heap.h"

typedef struct {
    const hf_history *history;
    const hf_heap *newest;    /* with its owners */
    const uint64_t *last_ids; /* of each snapshot; NULL where ids cannot be compared */
} hf_traced_series;

typedef enum {
    HF_AGE_OLD, /* it was in the first snapshot */
    HF_AGE_MIDDLE,
    HF_AGE_NEWEST, /* it is only in the last */
} hf_age;

/* Each node's hf_age. Without ids, that is an estimate. The caller frees it. */
uint8_t *hf_find_ages(const hf_traced_series *series);

/* Whether any object can be of middle age. */
static inline bool hf_has_middle_age(const hf_traced_series *series)
{
    return series->last_ids && series->last_ids[0] < series->last_ids[series->history->count - 2];
}

#endif
