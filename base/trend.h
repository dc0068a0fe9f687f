/* What an amount's values over time come to. There are at least two, oldest first. */
#ifndef HF_BASE_TREND_H
#define HF_BASE_TREND_H

#include <stdbool.h>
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

/* Changes of less than `floor` are noise. */
hf_trend hf_trend_of(const int64_t *values, size_t count, int64_t floor);

/*
 * Whether it rose twice or more, never fell, and has not now paused for longer than it has before.
 * A step counts as a rise if it is at least `least`, and at least the largest step divided by
 * `one_in`.
 */
bool hf_rises_in_bursts(const int64_t *values, size_t count, int64_t one_in, int64_t least);

/*
 * The later half's rate of growth as a part of the earlier half's; 1 if there is none to compare.
 */
double hf_late_pace(const int64_t *values, size_t count);

/* From the first value to the last. A single one is all gain. */
static inline int64_t hf_gain(const int64_t *values, size_t count)
{
    return values[count - 1] - (count > 1 ? values[0] : 0);
}

#endif
