#include "heapsnap/leaks/trend.h"

/* Whether little has left in the last interval, beside what had been added until then. */
static bool keeps_its_entries(const hf_history *history, uint32_t node)
{
    if (!hf_is_frame_dated(history, node))
        return false;
    size_t previous = history->count - 2;
    const int64_t *objects = hf_history_row(history, history->object_totals, node);
    int64_t left = objects[previous] - history->survival.undated[node] -
                   hf_history_row(history, history->survival.object_totals, node)[previous];
    return left * 4 < objects[previous] - objects[0];
}

/* A leak can start in a holder that first grew much faster, as the program warmed up. */
static bool is_steady(const int64_t *values, size_t count, int64_t floor)
{
    size_t warm = (count - 1) / 3;
    return hf_trend_of(values, count, floor) == HF_TREND_STEADY ||
           (warm > 0 && hf_trend_of(values + warm, count - warm, floor) == HF_TREND_STEADY &&
            hf_late_pace(values + warm, count - warm) >= 0.75 &&
            hf_gain(values, count) >= 2 * floor && values[warm] >= values[0]);
}

/*
 * However uneven the traffic, entries that stay while more arrive are piling up. A quiet interval
 * must still bring many, since what has warmed up also gains a few now and then.
 */
static bool arrives_and_stays(const hf_history *history, uint32_t node, const int64_t *values)
{
    enum { USUAL_ONE_IN = 8, QUIET_ONE_IN = 25, FEWEST_WHEN_QUIET = 25 };
    return (hf_rises_in_bursts(values, history->count, USUAL_ONE_IN, 1) ||
            hf_rises_in_bursts(values, history->count, QUIET_ONE_IN, FEWEST_WHEN_QUIET)) &&
           keeps_its_entries(history, node);
}

bool hf_keeps_growing(const hf_history *history, uint32_t node, const int64_t *bytes, int64_t floor)
{
    enum { FEWEST_OBJECTS = 100 };
    size_t count = history->count;
    if (hf_gain(bytes, count) < floor)
        return false;
    if (is_steady(bytes, count, floor))
        return true;
    const int64_t *objects = hf_history_row(history, history->object_totals, node);
    if (hf_gain(bytes, count) / 2 >= floor && arrives_and_stays(history, node, bytes) &&
        arrives_and_stays(history, node, objects))
        return true;
    /* A table that doubles makes one interval's bytes stand out; the objects in it do not. */
    size_t middle = count / 2;
    return bytes[middle] - bytes[0] >= floor && bytes[count - 1] - bytes[middle] >= floor &&
           is_steady(objects, count, FEWEST_OBJECTS);
}

bool hf_gains_entries(const hf_history *history, uint32_t node)
{
    const int64_t *objects = hf_history_row(history, history->objects, node);
    return is_steady(objects, history->count, 1) || arrives_and_stays(history, node, objects);
}

bool hf_has_begun_to_evict(const hf_history *history, uint32_t node)
{
    size_t previous = history->count - 2;
    if (previous == 0 || !hf_is_frame_dated(history, node))
        return false;
    const int64_t *objects = hf_history_row(history, history->objects, node);
    int64_t usual_gain = (objects[previous] - objects[0]) / (int64_t)previous;
    int64_t shortfall = usual_gain - (objects[previous + 1] - objects[previous]);
    int64_t left =
        objects[previous] - hf_history_row(history, history->survival.objects, node)[previous];
    return usual_gain > 0 && shortfall * 3 >= usual_gain && left * 4 >= shortfall * 3;
}

bool hf_has_all_but_stopped(const hf_history *history, uint32_t node)
{
    const int64_t *objects = hf_history_row(history, history->objects, node);
    return !is_steady(objects, history->count, 1) &&
           hf_late_pace(objects, history->count) < 1.0 / 8;
}

/* Whether most of the gain was somewhere in the first snapshot already. */
static bool has_moved_in(const int64_t *present, const int64_t *kept, size_t count)
{
    return hf_gain(present, count) > 0 && kept[0] - present[0] >= hf_gain(present, count) / 2;
}

bool hf_gains_new_memory(const hf_history *history, uint32_t node)
{
    const hf_survival *survival = &history->survival;
    return history->count > 2 && hf_is_frame_dated(history, node) &&
           !has_moved_in(hf_history_row(history, history->byte_totals, node),
                         hf_history_row(history, survival->byte_totals, node), history->count) &&
           !has_moved_in(hf_history_row(history, history->object_totals, node),
                         hf_history_row(history, survival->object_totals, node), history->count);
}
