/* What a holder's sizes over time amount to. */
#ifndef HF_HEAPSNAP_LEAKS_TREND_H
#define HF_HEAPSNAP_LEAKS_TREND_H

#include <stddef.h>
#include <stdint.h>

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

#endif
