#include "heapsnap/leaks/trend.h"

static const int64_t *row(const hf_history *history, const int64_t *cells, uint32_t node)
{
    return cells + node * history->count;
}

/* The DOM's nodes, and Node's native objects, have ids that tell no age. */
static bool is_dated(const hf_history *history, uint32_t node)
{
    return history->survival.objects &&
           history->survival.undated[node] * 4 <=
               row(history, history->object_totals, node)[history->count - 1];
}

/* Whether little has left in the last interval, beside what had been added until then. */
static bool keeps_its_entries(const hf_history *history, uint32_t node)
{
    if (!is_dated(history, node))
        return false;
    size_t previous = history->count - 2;
    const int64_t *objects = row(history, history->object_totals, node);
    int64_t left = objects[previous] - history->survival.undated[node] -
                   row(history, history->survival.object_totals, node)[previous];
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

/* However uneven the traffic, entries that stay while more arrive are piling up. */
static bool arrives_and_stays(const hf_history *history, uint32_t node, const int64_t *values)
{
    return hf_rises_in_bursts(values, history->count) && keeps_its_entries(history, node);
}

bool hf_keeps_growing(const hf_history *history, uint32_t node, const int64_t *bytes, int64_t floor)
{
    enum { FEWEST_OBJECTS = 100 };
    size_t count = history->count;
    if (hf_gain(bytes, count) < floor)
        return false;
    if (is_steady(bytes, count, floor))
        return true;
    const int64_t *objects = row(history, history->object_totals, node);
    if (hf_gain(bytes, count) / 2 >= floor && hf_rises_in_bursts(bytes, count) &&
        arrives_and_stays(history, node, objects))
        return true;
    /* A table that doubles makes one interval's bytes stand out; the objects in it do not. */
    size_t middle = count / 2;
    return bytes[middle] - bytes[0] >= floor && bytes[count - 1] - bytes[middle] >= floor &&
           is_steady(objects, count, FEWEST_OBJECTS);
}

bool hf_gains_entries(const hf_history *history, uint32_t node)
{
    const int64_t *objects = row(history, history->objects, node);
    return is_steady(objects, history->count, 1) || arrives_and_stays(history, node, objects);
}

typedef struct {
    int64_t least, most;
} range;

static range range_of(const int64_t *values, size_t count)
{
    range found = {values[0], values[0]};
    for (size_t i = 1; i < count; i++)
        found = (range){HF_MIN(found.least, values[i]), HF_MAX(found.most, values[i])};
    return found;
}

/* In `text += line` or `all = Buffer.concat([all, chunk])` all is replaced too, and it does leak.
 */
static bool varies_by_entries(const hf_history *history, uint32_t node)
{
    enum { FEWEST = 4 };
    range objects = range_of(row(history, history->object_totals, node), history->count);
    range bytes = range_of(row(history, history->byte_totals, node), history->count);
    range own = range_of(row(history, history->objects, node), history->count);
    if (objects.most - objects.least < FEWEST ||
        history->survival.largest_new[node] > (bytes.most - bytes.least) / 2 ||
        (own.most < 2 && hf_profile_node_frame(history->tree, node).kind != HF_KIND_COLLECTION))
        return false;
    return (double)(objects.most - objects.least) / (double)objects.most * 5 >=
           (double)(bytes.most - bytes.least) / (double)bytes.most;
}

/*
 * Whether next to nothing of the snapshot before the last is still there, apart from what has been
 * there all along. A few new objects inherit the ids of dead ones, and a few requests are slow.
 */
static bool was_replaced(const int64_t *present, const int64_t *kept, size_t count)
{
    enum { STRAGGLERS_ONE_IN = 32 };
    int64_t lasting = count > 2 ? kept[0] : 0;
    int64_t added = present[count - 2] - lasting;
    return added > 0 && (kept[count - 2] - lasting) * STRAGGLERS_ONE_IN <= added &&
           kept[count - 1] > kept[count - 2];
}

bool hf_is_passing(const hf_history *history, uint32_t node)
{
    const hf_survival *survival = &history->survival;
    return is_dated(history, node) &&
           was_replaced(row(history, history->object_totals, node),
                        row(history, survival->object_totals, node), history->count) &&
           was_replaced(row(history, history->byte_totals, node),
                        row(history, survival->byte_totals, node), history->count) &&
           varies_by_entries(history, node);
}

bool hf_has_begun_to_evict(const hf_history *history, uint32_t node)
{
    size_t previous = history->count - 2;
    if (previous == 0 || !is_dated(history, node))
        return false;
    const int64_t *objects = row(history, history->objects, node);
    int64_t usual_gain = (objects[previous] - objects[0]) / (int64_t)previous;
    int64_t shortfall = usual_gain - (objects[previous + 1] - objects[previous]);
    int64_t left = objects[previous] - row(history, history->survival.objects, node)[previous];
    return usual_gain > 0 && shortfall * 3 >= usual_gain && left * 4 >= shortfall * 3;
}

int64_t hf_survivor_count(const hf_history *history, uint32_t node)
{
    if (history->count == 2 || !is_dated(history, node))
        return -1;
    const int64_t *kept = row(history, history->survival.objects, node);
    return kept[history->count - 2] - kept[0];
}
