#include "heapsnap/leaks/trend.h"

#include "base/text.h"

/* Growth that has slowed to less than this part of its earlier rate is taken to be ending. */
enum { SLOWDOWN = 8 };

static double rate(const int64_t *values, size_t from, size_t to)
{
    return (double)(values[to] - values[from]) / (double)(to - from);
}

/* A long series may have an idle interval or a dip, and an array grows in rare, large steps. */
static bool mostly_rises(const int64_t *values, size_t count)
{
    int64_t gain = values[count - 1] - values[0];
    size_t rises = 0;
    int64_t worst_fall = 0;
    for (size_t i = 1; i < count; i++) {
        int64_t step = values[i] - values[i - 1];
        rises += step > 0 && step >= gain / (int64_t)(SLOWDOWN * SLOWDOWN * count);
        worst_fall = HF_MAX(worst_fall, -step);
    }
    return (rises * 2 > count - 1 && worst_fall <= gain / 3) || (rises >= 3 && worst_fall == 0);
}

hf_trend hf_trend_of(const int64_t *values, size_t count, int64_t floor)
{
    size_t last = count - 1;
    size_t middle = count / 2;
    size_t tail = last - HF_MAX(1, last / 3);
    int64_t gain = values[last] - values[0];
    int64_t highest = values[0];
    int64_t lowest = values[0];
    int64_t worst_fall = 0;
    for (size_t i = 1; i < count; i++) {
        highest = HF_MAX(highest, values[i]);
        lowest = HF_MIN(lowest, values[i]);
        worst_fall = HF_MAX(worst_fall, highest - values[i]);
    }
    floor = HF_MAX(floor, 1);
    if (highest - lowest < floor)
        return HF_TREND_FLAT;
    if (gain < floor)
        return highest - values[0] >= floor || values[last] - lowest >= floor ? HF_TREND_UP_AND_DOWN
                                                                              : HF_TREND_SHRANK;
    if (count == 2)
        return HF_TREND_STEADY;

    bool still_growing = values[last] - values[middle] >= floor &&
                         rate(values, tail, last) * SLOWDOWN >= rate(values, 0, tail);
    if (still_growing && values[middle] - values[0] >= floor && mostly_rises(values, count))
        return HF_TREND_STEADY;
    if (worst_fall >= HF_MAX(floor, gain / 3))
        return HF_TREND_UP_AND_DOWN;
    if (still_growing)
        return HF_TREND_GREW_ONCE;
    if (values[middle] - values[0] < floor)
        return HF_TREND_SLIGHT;
    return values[last] - values[tail] >= floor ? HF_TREND_SLOWED : HF_TREND_LEVELLED_OFF;
}

/* A table that doubles makes one interval's bytes stand out; the objects in it do not. */
bool hf_keeps_growing(const hf_history *history, uint32_t node, const int64_t *bytes, int64_t floor)
{
    enum { FEWEST_OBJECTS = 100 };
    size_t count = history->count;
    if (hf_trend_of(bytes, count, floor) == HF_TREND_STEADY)
        return true;
    size_t middle = count / 2;
    return bytes[middle] - bytes[0] >= floor && bytes[count - 1] - bytes[middle] >= floor &&
           hf_trend_of(history->object_totals + node * count, count, FEWEST_OBJECTS) ==
               HF_TREND_STEADY;
}

bool hf_gains_entries(const hf_history *history, uint32_t node)
{
    return hf_trend_of(history->objects + node * history->count, history->count, 1) ==
           HF_TREND_STEADY;
}

bool hf_is_passing(const hf_history *history, uint32_t node)
{
    return history->passing && hf_bits_has(history->passing, node);
}
