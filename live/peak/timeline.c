#include "live/peak/timeline.h"

#include "base/map.h"
#include "base/sort.h"

/* Of the time watched. */
enum { MOMENTS_PER_DOUBLING = 200 };

void hf_timeline_clear(hf_timeline *timeline)
{
    hf_free(timeline->weighings.items);
    hf_free(timeline->readings.items);
    *timeline = (hf_timeline){0};
}

static bool is_worth_drawing(const hf_peak_moments *drawn, double seconds)
{
    return !drawn->count || seconds - HF_LAST(drawn).seconds >= seconds / MOMENTS_PER_DOUBLING;
}

void hf_timeline_add_reading(hf_timeline *timeline, hf_peak_moment reading)
{
    if (is_worth_drawing(&timeline->readings, reading.seconds))
        HF_PUSH(&timeline->readings, reading);
}

static uint64_t number_of(hf_thread_key key)
{
    return hf_pair((uint32_t)key.process, key.thread);
}

static int earlier_weighing_first(const void *weighings, uint32_t a, uint32_t b)
{
    const hf_weighing *items = weighings;
    return HF_ORDER(items[a].seconds, items[b].seconds);
}

static int earlier_moment_first(const void *moments, uint32_t a, uint32_t b)
{
    const hf_peak_moment *items = moments;
    return HF_ORDER(items[a].seconds, items[b].seconds);
}

/* For each weighing, what its thread counts with until the next. The caller frees it. */
static int64_t *bytes_until_next(const hf_timeline *timeline)
{
    int64_t *bytes = HF_NEW_ZEROED(int64_t, timeline->weighings.count);
    hf_map later = {0};
    for (size_t i = timeline->weighings.count; i-- > 0;) {
        hf_weighing weighing = timeline->weighings.items[i];
        uint64_t *next = hf_map_slot(&later, number_of(weighing.key));
        bytes[i] = *next == HF_MAP_ABSENT ? 0 : HF_MIN((int64_t)*next, weighing.live_bytes);
        *next = (uint64_t)weighing.live_bytes;
    }
    hf_map_clear(&later);
    return bytes;
}

/* The live size of all threads, at each moment when any was weighed. The caller frees the items. */
static hf_peak_moments add_up(const hf_timeline *timeline)
{
    const hf_weighing *weighings = timeline->weighings.items;
    size_t count = timeline->weighings.count;
    uint32_t *order = hf_sorted_range(count, earlier_weighing_first, weighings);
    int64_t *afterwards = bytes_until_next(timeline);
    hf_peak_moments totals = {0};
    hf_map counted = {0};
    int64_t between_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        hf_weighing weighing = weighings[order[i]];
        if (!totals.count || weighing.seconds > HF_LAST(&totals).seconds)
            HF_PUSH(&totals, (hf_peak_moment){weighing.seconds, .live_bytes = between_bytes});
        int64_t before = (int64_t)hf_map_add(&counted, number_of(weighing.key), 0);
        HF_LAST(&totals).live_bytes += weighing.live_bytes - before;
        between_bytes += afterwards[order[i]] - before;
        hf_map_put(&counted, number_of(weighing.key), (uint64_t)afterwards[order[i]]);
    }
    hf_map_clear(&counted);
    hf_free(afterwards);
    hf_free(order);
    return totals;
}

static hf_peak_moment highest_of(const hf_peak_moments *totals)
{
    hf_peak_moment highest = {0};
    for (size_t i = 0; i < totals->count; i++)
        if (totals->items[i].live_bytes > highest.live_bytes)
            highest = totals->items[i];
    return highest;
}

hf_peak_moment hf_timeline_peak(const hf_timeline *timeline)
{
    hf_peak_moments totals = add_up(timeline);
    hf_peak_moment peak = highest_of(&totals);
    hf_free(totals.items);
    return peak;
}

hf_peak_moments hf_timeline_chart(const hf_timeline *timeline)
{
    hf_peak_moments totals = add_up(timeline);
    double peak_seconds = highest_of(&totals).seconds;
    hf_peak_moments chart = {0};
    for (size_t i = 0; i < totals.count; i++)
        if (totals.items[i].seconds == peak_seconds ||
            is_worth_drawing(&chart, totals.items[i].seconds))
            HF_PUSH(&chart, totals.items[i]);
    for (size_t i = 0; i < timeline->readings.count; i++)
        HF_PUSH(&chart, timeline->readings.items[i]);
    HF_SORT_ARRAY(&chart, earlier_moment_first, chart.items);
    hf_free(totals.items);
    return chart;
}

int64_t hf_thread_bytes_at(const hf_timeline *timeline, hf_thread_key key, double seconds)
{
    int64_t before = 0;
    for (size_t i = 0; i < timeline->weighings.count; i++) {
        hf_weighing weighing = timeline->weighings.items[i];
        if (number_of(weighing.key) != number_of(key))
            continue;
        if (weighing.seconds >= seconds)
            return weighing.seconds > seconds ? HF_MIN(before, weighing.live_bytes)
                                              : weighing.live_bytes;
        before = weighing.live_bytes;
    }
    return 0;
}

int64_t hf_thread_peak_bytes(const hf_timeline *timeline, hf_thread_key key)
{
    int64_t most = 0;
    for (size_t i = 0; i < timeline->weighings.count; i++)
        if (number_of(timeline->weighings.items[i].key) == number_of(key))
            most = HF_MAX(most, timeline->weighings.items[i].live_bytes);
    return most;
}
