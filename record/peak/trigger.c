#include "record/peak/trigger.h"

#include "base/memory.h"

/* A peak is missed by at most this share, and all copies of a climb cost 11 times the last. */
static const double rise_share = 0.1;
static const double least_rise_bytes = 3e6;

/* Once the job has stood still for this share of its time, the steps are wider, and cost 7 times.
 */
static const double most_paused_share = 0.2;
static const double wide_rise_share = 0.16;

/* Smaller changes of the live size are the job's ordinary work. */
static const double level_share = 0.02;

/* The time between two copies, in multiples of what one costs. */
static const double level_rest = 6;
static const double routine_rest = 50;
static const double least_routine_seconds = 0.25;

void hf_trigger_read(hf_trigger *trigger, int64_t heap_bytes, int64_t rss_bytes)
{
    int64_t change = heap_bytes - trigger->heap_bytes;
    trigger->heap_rise_bytes += HF_MAX(change, 0);
    trigger->has_fallen |= (double)-change > rise_share * (double)trigger->heap_bytes;
    trigger->least_rss_bytes = HF_MIN(trigger->least_rss_bytes, rss_bytes);
    trigger->heap_bytes = heap_bytes;
    trigger->rss_bytes = rss_bytes;
}

/* Buffers show only in RSS, and objects that take the place of garbage only in the heap. */
static int64_t rise_since_copy(const hf_trigger *trigger)
{
    return HF_MAX(trigger->heap_rise_bytes, trigger->rss_bytes - trigger->least_rss_bytes);
}

hf_copy_need hf_trigger_need(const hf_trigger *trigger, double now_seconds)
{
    if (!trigger->has_copied)
        return HF_COPY_RISING;
    int64_t most_at_copy =
        trigger->weighed_bytes + trigger->risen_bytes - trigger->weighed_risen_bytes;
    double known = (double)HF_MAX(trigger->highest_bytes, most_at_copy);
    double most_now = (double)(most_at_copy + rise_since_copy(trigger));
    bool is_dear =
        trigger->paused_seconds > most_paused_share * (now_seconds - trigger->first_seconds);
    double step = is_dear ? wide_rise_share : rise_share;
    double rested = now_seconds - trigger->copied_seconds;
    if (most_now >= known + HF_MAX(step * known, least_rise_bytes) &&
        (!trigger->is_level || rested >= level_rest * trigger->cost_seconds))
        return HF_COPY_RISING;
    return rested >= HF_MAX(least_routine_seconds, routine_rest * trigger->cost_seconds)
               ? HF_COPY_ROUTINE
               : HF_COPY_NOT_DUE;
}

int64_t hf_trigger_copied(hf_trigger *trigger, double now_seconds, double cost_seconds)
{
    trigger->risen_bytes += rise_since_copy(trigger);
    trigger->heap_rise_bytes = 0;
    trigger->least_rss_bytes = trigger->rss_bytes;
    trigger->has_fallen = false;
    trigger->first_seconds = trigger->has_copied ? trigger->first_seconds : now_seconds;
    trigger->paused_seconds += cost_seconds;
    trigger->has_copied = true;
    trigger->copied_seconds = now_seconds;
    trigger->cost_seconds = cost_seconds;
    return trigger->risen_bytes;
}

void hf_trigger_weighed(hf_trigger *trigger, int64_t mark, int64_t live_bytes)
{
    trigger->is_level = (double)live_bytes < (1 + level_share) * (double)trigger->highest_bytes;
    trigger->weighed_risen_bytes = mark;
    trigger->weighed_bytes = live_bytes;
    trigger->highest_bytes = HF_MAX(trigger->highest_bytes, live_bytes);
}
