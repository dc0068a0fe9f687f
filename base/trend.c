#include "base/trend.h"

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

bool hf_rises_in_bursts(const int64_t *values, size_t count, int64_t one_in, int64_t least)
{
    int64_t largest = 0;
    for (size_t i = 1; i < count; i++)
        largest = HF_MAX(largest, values[i] - values[i - 1]);
    size_t bursts = 0;
    size_t pause = 0;
    size_t longest_pause = 0;
    for (size_t i = 1; i < count; i++) {
        int64_t step = values[i] - values[i - 1];
        if (-step > largest / SLOWDOWN)
            return false;
        bool is_burst = step >= HF_MAX(least, largest / one_in);
        bursts += is_burst;
        longest_pause = is_burst ? HF_MAX(longest_pause, pause) : longest_pause;
        pause = is_burst ? 0 : pause + 1;
    }
    return bursts >= 2 && pause <= longest_pause;
}

double hf_late_pace(const int64_t *values, size_t count)
{
    size_t middle = count / 2;
    double early = rate(values, 0, middle);
    return middle + 1 < count && early > 0 ? rate(values, middle, count - 1) / early : 1;
}
