#include "live/peak/trigger.h"

#include "base/memory.h"

/*
 * We promise a figure within 15% of the peak, which a rise of 18% would break. The rest is for a
 * climb that speeds up. All the copies of a climb then cost 7 or 8 times the last.
 */
static const double needed_rise_share = 0.16;
static const double least_needed_rise_bytes = 6e6;

/* Until the next reading, when a rise will have gone on. */
static const double look_seconds = 0.01;

/* Objects that V8 puts straight into the old generation count too. Far more would be Buffers. */
static const double most_survival = 2;

/* Smaller changes of the live size are the job's ordinary work. */
static const double level_share = 0.02;

/*
 * The least time between two copies, in multiples of what one costs: where the peak may be higher
 * by half of that rise; where it may be slightly higher; and for what no reading shows, such as
 * Buffers in reused memory.
 */
static const double rising_rest = 10;
static const double refining_rest = 20;
static const double routine_rest = 40;
static const double least_routine_seconds = 0.25;

/* The time between two measurings, in multiples of what one costs. */
static const double measuring_rest = 30;
static const double early_measurings = 6; /* how many in a row may come early */

void hf_trigger_read(hf_trigger *trigger, hf_trigger_reading reading)
{
    trigger->measured_space_bytes = trigger->space_bytes;
    hf_trigger_reading before = trigger->reading;
    int64_t rss_change = reading.rss_bytes - before.rss_bytes;
    int64_t unused = HF_MAX(trigger->unused_bytes + reading.mapped_bytes - before.mapped_bytes, 0);
    int64_t newly_used = HF_MIN(HF_MAX(rss_change, 0), unused);
    trigger->unused_bytes = unused - newly_used;
    trigger->outside_bytes = HF_MAX(trigger->outside_bytes + rss_change - newly_used, 0);
    trigger->promoted_bytes += HF_MAX(reading.old_bytes - before.old_bytes, 0);
    trigger->reading = reading;
    trigger->rss_bytes = reading.rss_bytes;
}

void hf_trigger_glance(hf_trigger *trigger, int64_t rss_bytes, int64_t allocated_bytes)
{
    trigger->rss_bytes = rss_bytes;
    trigger->allocated_bytes += allocated_bytes;
    trigger->burst_bytes = HF_MAX(trigger->burst_bytes, allocated_bytes);
}

/* The first objects to be promoted are those that the last copy has already counted. */
static hf_trigger_rise seen_rise(const hf_trigger *trigger)
{
    int64_t unread_bytes = trigger->rss_bytes - trigger->reading.rss_bytes - trigger->unused_bytes;
    int64_t heap_bytes = HF_MAX(trigger->promoted_bytes - trigger->young_bytes, 0);
    int64_t with_unread = trigger->promoted_bytes + HF_MAX(unread_bytes, 0) - trigger->young_bytes;
    return (hf_trigger_rise){heap_bytes,
                             HF_MAX(with_unread, 0) - heap_bytes + trigger->outside_bytes};
}

/*
 * Young objects show in no reading, so as many of them are taken to stay alive as before. Glances
 * miss some of a fast allocation, which is at least what was promoted.
 */
static double expected_rise(const hf_trigger *trigger, int64_t more_bytes)
{
    return HF_MAX(trigger->survival * (double)(trigger->allocated_bytes + more_bytes),
                  HF_MIN(trigger->survival, 1) * (double)trigger->promoted_bytes);
}

static double needed_rise(const hf_trigger *trigger)
{
    int64_t known_bytes = HF_MAX(trigger->highest_bytes, trigger->copied_bytes);
    return HF_MAX(needed_rise_share * (double)known_bytes, least_needed_rise_bytes);
}

bool hf_trigger_is_jump(const hf_trigger *trigger, int64_t rise_bytes)
{
    return (double)rise_bytes >= needed_rise(trigger);
}

/*
 * V8 maps each large string or array by itself, which shows even before it is filled. It puts
 * objects that it expects to last straight into old pages, so those too show only in the space.
 */
hf_measuring_need hf_trigger_look(hf_trigger *trigger, int64_t space_bytes, double now_seconds)
{
    enum { MEASURINGS_A_COPY = 2 };
    double credit_seconds = early_measurings * measuring_rest * trigger->measuring_seconds;
    trigger->has_space_jumped |= hf_trigger_is_jump(trigger, space_bytes - trigger->space_bytes) &&
                                 now_seconds + credit_seconds >= trigger->next_measuring_seconds;
    trigger->space_bytes = space_bytes;
    if (trigger->has_space_jumped)
        return HF_MEASURING_URGENT;
    if (trigger->looks_until_measuring > 1)
        trigger->looks_until_measuring--;
    else if (trigger->looks_until_measuring)
        return HF_MEASURING_DUE;
    bool has_risen = hf_trigger_is_jump(trigger, MEASURINGS_A_COPY *
                                                     (space_bytes - trigger->measured_space_bytes));
    return has_risen || now_seconds >= trigger->next_measuring_seconds ? HF_MEASURING_DUE
                                                                       : HF_MEASURING_NOT_DUE;
}

/*
 * Only the measurings that stop the process run up a debt. One can come before V8 has made a page
 * of the new space, so another follows once the process has run for a moment.
 */
void hf_trigger_measured(hf_trigger *trigger, double now_seconds, double cost_seconds)
{
    double rest_seconds = measuring_rest * cost_seconds;
    double owed_until =
        trigger->next_measuring_seconds + (trigger->has_space_jumped ? rest_seconds : 0);
    trigger->next_measuring_seconds = HF_MAX(owed_until, now_seconds + rest_seconds);
    trigger->measuring_seconds = cost_seconds;
    trigger->measured_space_bytes = trigger->space_bytes;
    trigger->looks_until_measuring = trigger->has_space_jumped ? 2 : 0;
    trigger->has_space_jumped = false;
}

/* A resting process counts towards another's peak only if it is seen to still hold its data. */
static bool is_overtaken(const hf_trigger *trigger)
{
    double telling =
        needed_rise_share / 2 * (double)(trigger->others_bytes + trigger->weighed_bytes);
    return (double)trigger->weighed_bytes >= telling &&
           (double)(trigger->others_bytes - trigger->others_bytes_then) >= telling;
}

static double below_highest(const hf_trigger *trigger)
{
    return (double)HF_MAX(trigger->highest_bytes - trigger->copied_bytes, 0);
}

bool hf_trigger_is_near(const hf_trigger *trigger)
{
    return expected_rise(trigger, trigger->burst_bytes) - below_highest(trigger) >=
           needed_rise(trigger);
}

hf_copy_need hf_trigger_need(const hf_trigger *trigger, double now_seconds)
{
    if (!trigger->has_copied)
        return HF_COPY_NEEDED;
    double needed = needed_rise(trigger);
    double below = below_highest(trigger);
    double rested = now_seconds - trigger->copied_seconds;
    hf_trigger_rise rise = seen_rise(trigger);
    double ahead = 1 + look_seconds / HF_MAX(rested, 2 * look_seconds);
    double heap_rise = ahead * (double)rise.heap_bytes;
    double outside_rise = ahead * (double)rise.outside_bytes;
    double excess = heap_rise + outside_rise - below;
    double expected_excess = expected_rise(trigger, trigger->burst_bytes / HF_NEAR_GLANCES) - below;
    /* Expect as much garbage as before the last copy, inside the heap and outside it. */
    double garbage = HF_MIN((double)trigger->garbage.heap_bytes, heap_rise) +
                     HF_MIN((double)trigger->garbage.outside_bytes, outside_rise);
    if (HF_MAX(excess - garbage, expected_excess) >= needed)
        return HF_COPY_NEEDED;
    if (rested >= rising_rest * trigger->cost_seconds &&
        (HF_MAX(excess, expected_excess) >= needed / 2 || is_overtaken(trigger)))
        return HF_COPY_NEEDED;
    double rest = excess >= level_share * (double)trigger->highest_bytes
                      ? refining_rest * trigger->cost_seconds
                      : HF_MAX(routine_rest * trigger->cost_seconds, least_routine_seconds);
    return rested >= rest ? HF_COPY_AFFORDABLE : HF_COPY_NOT_DUE;
}

/* Buffers can refill memory that others have left, so even a small rise of RSS may be a new peak.
 */
bool hf_trigger_is_past_peak(const hf_trigger *trigger)
{
    hf_trigger_rise rise = seen_rise(trigger);
    int64_t most_bytes = trigger->copied_bytes + trigger->allocated_bytes + trigger->promoted_bytes;
    return !trigger->others_bytes && most_bytes < trigger->highest_bytes / 2 &&
           !hf_trigger_is_jump(
               trigger,
               2 * HF_MAX(rise.outside_bytes, trigger->space_bytes - trigger->copied_space_bytes));
}

void hf_trigger_copied(hf_trigger *trigger, double now_seconds, double cost_seconds)
{
    hf_trigger_rise rise = trigger->has_copied ? seen_rise(trigger) : (hf_trigger_rise){0};
    trigger->rise_before = rise;
    trigger->copied_bytes +=
        HF_MAX(rise.heap_bytes + rise.outside_bytes, (int64_t)expected_rise(trigger, 0));
    trigger->allocated_before = trigger->allocated_bytes;
    trigger->burst_bytes /= 2;
    trigger->allocated_bytes = trigger->promoted_bytes = trigger->outside_bytes = 0;
    trigger->others_bytes_then = trigger->others_bytes;
    trigger->copied_space_bytes = trigger->space_bytes;
    trigger->was_at_jump = trigger->looks_until_measuring > 0;
    trigger->has_copied = true;
    trigger->copied_seconds = now_seconds;
    trigger->cost_seconds = cost_seconds;
}

void hf_trigger_weighed(hf_trigger *trigger, int64_t live_bytes, int64_t young_bytes)
{
    int64_t gain = HF_MAX(live_bytes - trigger->weighed_bytes, 0);
    trigger->survival =
        HF_MIN((double)gain / (double)HF_MAX(trigger->allocated_before, 1), most_survival);
    hf_trigger_rise rise = trigger->rise_before;
    int64_t outside_gain = HF_MAX(gain - rise.heap_bytes, 0);
    trigger->garbage = (hf_trigger_rise){HF_MAX(rise.heap_bytes - gain, 0),
                                         HF_MAX(rise.outside_bytes - outside_gain, 0)};
    trigger->weighed_bytes = trigger->copied_bytes = live_bytes;
    trigger->young_bytes = young_bytes;
    trigger->highest_bytes = HF_MAX(trigger->highest_bytes, live_bytes);
}

/* V8 may still have been filling it, as it does a Map's new table. It is then no garbage, but a
 * rise. */
void hf_trigger_missed(hf_trigger *trigger, int64_t bytes)
{
    if (!trigger->was_at_jump)
        return;
    trigger->garbage.heap_bytes = HF_MAX(trigger->garbage.heap_bytes - bytes, 0);
    trigger->promoted_bytes += bytes;
}
