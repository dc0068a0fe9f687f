/* What a holder's sizes over time amount to. */
#ifndef HF_HEAPSNAP_LEAKS_TREND_H
#define HF_HEAPSNAP_LEAKS_TREND_H

#include "heapsnap/compare/history.h"

typedef enum {
    HF_TREND_FLAT,
    HF_TREND_STEADY, /* keeps growing; with two values, grew */
    HF_TREND_SLIGHT, /* grows, by less than the floor in each half */
    HF_TREND_SLOWED, /* still above the floor, but at a small part of its earlier rate */
    HF_TREND_LEVELLED_OFF,
    HF_TREND_GREW_ONCE,
    HF_TREND_UP_AND_DOWN,
    HF_TREND_SHRANK,
} hf_trend;

/* Changes of less than `floor` are noise. There are at least two values, oldest first. */
hf_trend hf_trend_of(const int64_t *values, size_t count, int64_t floor);

/* Whether `bytes`, which are some or all of those in the frame and below it, are a leak's. */
bool hf_keeps_growing(const hf_history *history, uint32_t node, const int64_t *bytes,
                      int64_t floor);

/* Whether the objects that the frame names keep getting more. */
bool hf_gains_entries(const hf_history *history, uint32_t node);

/* Whether the frame is work in flight or a batch: it grew, but nothing in it stays. */
bool hf_is_passing(const hf_history *history, uint32_t node);

#endif
