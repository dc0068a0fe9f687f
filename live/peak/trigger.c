#include "live/peak/trigger.h"

#include "base/memory.h"

/*
 * We promise a figure within 15% of the peak, which a rise of 18% would break. The rest is for a
 * busy machine, where a copy comes late. All the copies of a climb then cost 9 times the last.
 */
static const double needed_rise_share = 0.13;
static const double least_needed_rise_bytes = 4e6;

/* Until the next reading, and then until the process stands still. */
static const double look_seconds = 0.03;

/* Smaller changes of the live size are the job's ordinary work. */
static const double level_share = 0.02;

/*
 * The least time between two copies, in multiples of what one costs: where the peak may be higher
 * by half of that rise; where it may be slightly higher; and for what no reading shows, such as
 * Buffers in reused memory.
 */
static const double rising_rest = 8;
static const double refining_rest = 20;
static const double routine_rest = 50;
static const double least_routine_seconds = 0.25;

void hf_trigger_read(hf_trigger *trigger, int64_t heap_bytes, int64_t rss_bytes)
{
    int64_t change = heap_bytes - trigger->heap_bytes;
    trigger->heap_rise_bytes += HF_MAX(change, 0);
    trigger->least_rss_bytes = HF_MIN(trigger->least_rss_bytes, rss_bytes);
    trigger->heap_bytes = heap_bytes;
    trigger->rss_bytes = rss_bytes;
}

/* Buffers show only in RSS, and objects that take the place of garbage only in the heap. */
static int64_t rise_since_copy(const hf_trigger *trigger)
{
    return HF_MAX(trigger->heap_rise_bytes, trigger->rss_bytes - trigger->least_rss_bytes);
}

/* Young objects show in no reading, so a climb is also taken to go on as it has. */
static double expected_rise(const hf_trigger *trigger, double now_seconds)
{
    return trigger->bytes_per_second * (now_seconds - trigger->copied.seconds);
}

/* A process that rests counts towards the peak of another only if it is seen to still hold its
 * data. */
static bool is_overtaken(const hf_trigger *trigger)
{
    double telling =
        needed_rise_share / 2 * (double)(trigger->others_bytes + trigger->weighed_bytes);
    return (double)trigger->weighed_bytes >= telling &&
           (double)(trigger->others_bytes - trigger->others_bytes_then) >= telling;
}

hf_copy_need hf_trigger_need(const hf_trigger *trigger, double now_seconds)
{
    if (!trigger->has_copied)
        return HF_COPY_NEEDED;
    double rested = now_seconds - trigger->copied.seconds;
    int64_t most_at_copy =
        trigger->weighed_bytes + trigger->copied.risen_bytes - trigger->weighed.risen_bytes;
    double known = (double)HF_MAX(trigger->highest_bytes, most_at_copy);
    double below = known - (double)most_at_copy;
    double needed = HF_MAX(needed_rise_share * known, least_needed_rise_bytes);
    double excess = (double)rise_since_copy(trigger) - below;
    double expected_excess = expected_rise(trigger, now_seconds + look_seconds) - below;
    /* After a copy that was no new peak, what the readings show has probably been garbage. */
    if (expected_excess >= needed || (excess >= needed && !trigger->is_level))
        return HF_COPY_NEEDED;
    if (rested >= rising_rest * trigger->cost_seconds &&
        (HF_MAX(excess, expected_excess) >= needed / 2 || is_overtaken(trigger)))
        return HF_COPY_NEEDED;
    double rest = excess >= level_share * known
                      ? refining_rest * trigger->cost_seconds
                      : HF_MAX(routine_rest * trigger->cost_seconds, least_routine_seconds);
    return rested >= rest ? HF_COPY_AFFORDABLE : HF_COPY_NOT_DUE;
}

hf_trigger_mark hf_trigger_copied(hf_trigger *trigger, double now_seconds, double cost_seconds)
{
    int64_t rise = HF_MAX(rise_since_copy(trigger),
                          (int64_t)expected_rise(trigger, now_seconds - cost_seconds));
    trigger->copied = (hf_trigger_mark){now_seconds, trigger->copied.risen_bytes + rise,
                                        trigger->copied.paused_seconds + cost_seconds};
    trigger->heap_rise_bytes = 0;
    trigger->least_rss_bytes = trigger->rss_bytes;
    trigger->others_bytes_then = trigger->others_bytes;
    trigger->has_copied = true;
    trigger->cost_seconds = cost_seconds;
    return trigger->copied;
}

void hf_trigger_weighed(hf_trigger *trigger, hf_trigger_mark mark, int64_t live_bytes)
{
    double seconds = mark.seconds - trigger->weighed.seconds -
                     (mark.paused_seconds - trigger->weighed.paused_seconds);
    bool has_earlier = trigger->weighed_bytes && seconds > 0;
    trigger->bytes_per_second =
        has_earlier ? (double)(live_bytes - trigger->weighed_bytes) / seconds : 0;
    trigger->is_level = (double)live_bytes < (1 + level_share) * (double)trigger->highest_bytes;
    trigger->weighed = mark;
    trigger->weighed_bytes = live_bytes;
    trigger->highest_bytes = HF_MAX(trigger->highest_bytes, live_bytes);
}
