#include "heapsnap/verdict/shape.h"

#include <stdlib.h>

static bool is_at_least(int64_t part, double share, int64_t whole)
{
    return (double)part >= share * (double)whole;
}

static bool is_at_most(int64_t part, double share, int64_t whole)
{
    return (double)part <= share * (double)whole;
}

static int64_t last_step(const int64_t *values, size_t count)
{
    return values[count - 1] - values[count - 2];
}

static int64_t highest(const int64_t *values, size_t count)
{
    int64_t most = values[0];
    for (size_t i = 1; i < count; i++)
        most = HF_MAX(most, values[i]);
    return most;
}

int64_t hf_swing(const int64_t *values, size_t count)
{
    int64_t least = values[0];
    for (size_t i = 1; i < count; i++)
        least = HF_MIN(least, values[i]);
    return highest(values, count) - least;
}

size_t hf_count_dips(const int64_t *values, size_t count, int64_t least)
{
    size_t dips = 0;
    for (size_t i = 1; i < count; i++)
        dips += values[i] - values[i - 1] < least;
    return dips;
}

int64_t hf_floor_of(const hf_evidence_row *row, const hf_policy *policy)
{
    return policy->floor_bytes * (row->is_vague ? policy->vague_floors : 1);
}

double hf_bytes_a_day(const hf_evidence_row *row)
{
    enum { SECONDS_A_DAY = 86400 };
    double gain = (double)hf_gain(row->bytes.present, row->count);
    return row->seconds > 0 ? gain / row->seconds * SECONDS_A_DAY : 0;
}

/* Growth */

bool hf_loses_entries(const hf_evidence_row *row, const hf_policy *policy)
{
    size_t previous = row->count - 2;
    if (!row->objects.lasting)
        return false;
    int64_t gain = row->objects.present[previous] - row->objects.present[0];
    int64_t left = hf_left(row->objects, previous) - row->undated_objects;
    return left >= policy->fewest_varying_objects &&
           is_at_least(left, policy->most_leaving_share, gain);
}

static bool keeps_its_entries(const hf_evidence_row *row, const hf_policy *policy)
{
    return row->objects.lasting && row->objects.present[row->count - 2] > row->objects.present[0] &&
           !hf_loses_entries(row, policy);
}

/* A leak can start in a holder that first grew much faster, as the program warmed up. */
static bool is_steady(const int64_t *values, size_t count, const hf_policy *policy, int64_t floor)
{
    size_t warm = (count - 1) / 3;
    return hf_trend_of(values, count, floor) == HF_TREND_STEADY ||
           (warm > 0 && hf_trend_of(values + warm, count - warm, floor) == HF_TREND_STEADY &&
            hf_late_pace(values + warm, count - warm) >= policy->even_pace &&
            hf_gain(values, count) >= policy->uneven_floors * floor && values[warm] >= values[0]);
}

static bool rises_in_bursts(const int64_t *values, size_t count, const hf_policy *policy)
{
    return hf_rises_in_bursts(values, count, policy->burst_one_in, 1) ||
           hf_rises_in_bursts(values, count, policy->quiet_one_in, policy->fewest_when_quiet);
}

/* Traffic may be low at the end of a series, but then some entries still arrive. */
static bool still_fills(const hf_evidence_row *row, const hf_policy *policy)
{
    const int64_t *entries = row->entries.present;
    if (!entries || entries[row->count - 2] <= entries[0] || hf_count_dips(entries, row->count, 0))
        return false;
    bool is_large = last_step(row->bytes.present, row->count) >= policy->floor_bytes;
    return last_step(entries, row->count) >= (is_large ? 1 : policy->fewest_late_entries);
}

bool hf_keeps_growing(const hf_evidence_row *row, const hf_policy *policy, int64_t floor_bytes)
{
    const int64_t *bytes = row->bytes.present;
    const int64_t *objects = row->objects.present;
    size_t count = row->count;
    if (hf_gain(bytes, count) < floor_bytes)
        return false;
    if (is_steady(bytes, count, policy, floor_bytes))
        return true;
    if (!objects)
        return false;
    if (hf_gain(bytes, count) >= policy->uneven_floors * floor_bytes &&
        keeps_its_entries(row, policy) &&
        (still_fills(row, policy) ||
         (rises_in_bursts(bytes, count, policy) && rises_in_bursts(objects, count, policy))))
        return true;
    /* A table that doubles makes one interval's bytes stand out; the objects in it do not. */
    size_t middle = count / 2;
    return bytes[middle] - bytes[0] >= floor_bytes &&
           bytes[count - 1] - bytes[middle] >= floor_bytes &&
           is_steady(objects, count, policy, policy->fewest_steady_objects);
}

bool hf_gains_entries(const hf_evidence_row *row, const hf_policy *policy)
{
    const int64_t *entries = row->entries.present;
    return is_steady(entries, row->count, policy, 1) ||
           (keeps_its_entries(row, policy) &&
            (still_fills(row, policy) || rises_in_bursts(entries, row->count, policy)));
}

bool hf_has_begun_to_evict(const hf_evidence_row *row, const hf_policy *policy)
{
    size_t previous = row->count - 2;
    const int64_t *entries = row->entries.present;
    if (previous == 0 || !row->entries.lasting)
        return false;
    int64_t usual_gain = (entries[previous] - entries[0]) / (int64_t)previous;
    int64_t shortfall = usual_gain - last_step(entries, row->count);
    return usual_gain > 0 && is_at_least(shortfall, policy->eviction_shortfall_share, usual_gain) &&
           is_at_least(hf_left(row->entries, previous), policy->eviction_left_share, shortfall);
}

bool hf_has_all_but_stopped(const hf_evidence_row *row, const hf_policy *policy)
{
    const int64_t *entries = row->entries.present;
    return entries && !is_steady(entries, row->count, policy, 1) &&
           hf_late_pace(entries, row->count) < policy->stopped_pace;
}

/* At a steady rate, a table takes as long to fill its new room as it took to fill the old. */
bool hf_is_between_steps(const hf_evidence_row *row, const hf_policy *policy)
{
    const int64_t *bytes = row->bytes.present;
    size_t steps = 0;
    size_t last = 0;
    for (size_t i = 1; i < row->count; i++) {
        int64_t step = bytes[i] - bytes[i - 1];
        if (llabs(step) < HF_MAX(policy->floor_bytes, 1))
            continue;
        if (!is_at_least(step, policy->table_step_share, bytes[i - 1]))
            return false;
        steps++;
        last = i;
    }
    return steps >= 2 && row->count - 1 - last < last && row->objects.present &&
           hf_swing(row->objects.present, row->count) < policy->fewest_varying_objects;
}

/* Whether most of the gain was somewhere in the first snapshot already. */
static bool has_moved_in(hf_amounts amounts, size_t count, const hf_policy *policy)
{
    int64_t gain = hf_gain(amounts.present, count);
    return gain > 0 && is_at_least(-hf_left(amounts, 0), policy->moved_old_share, gain);
}

bool hf_has_only_moved(const hf_evidence_row *row, const hf_policy *policy)
{
    const int64_t *bytes = row->bytes.present;
    if (!row->heap_bytes)
        return false;
    for (size_t i = 1; i < row->count; i++)
        if (!is_at_most(row->heap_bytes[i] - row->heap_bytes[i - 1], policy->moved_heap_share,
                        bytes[i] - bytes[i - 1]))
            return false;
    return row->count == 2 || !row->bytes.lasting || has_moved_in(row->bytes, row->count, policy) ||
           has_moved_in(row->objects, row->count, policy);
}

/* Turnover */

static bool varies_with_bytes(const hf_evidence_row *row, const hf_policy *policy,
                              const int64_t *objects)
{
    int64_t object_swing = hf_swing(objects, row->count);
    int64_t byte_swing = hf_swing(row->bytes.present, row->count);
    if (object_swing < policy->fewest_varying_objects ||
        !is_at_most(row->largest_new_bytes, policy->largest_value_share, byte_swing))
        return false;
    return (double)object_swing / (double)highest(objects, row->count) >=
           policy->varying_share * (double)byte_swing /
               (double)highest(row->bytes.present, row->count);
}

/*
 * Whether next to nothing of the snapshot before the last is still there, apart from what has been
 * there all along.
 */
static bool was_replaced(hf_amounts amounts, size_t count, const hf_policy *policy)
{
    size_t previous = count - 2;
    int64_t permanent = previous ? amounts.lasting[0] : 0;
    int64_t added = amounts.present[previous] - permanent;
    bool has_emptied = previous && amounts.present[0] >= policy->fewest_ended &&
                       is_at_most(permanent, policy->inherited_share, amounts.present[0]);
    return added > 0 && hf_stayed(amounts, previous + 1) > 0 &&
           is_at_most(amounts.lasting[previous] - permanent,
                      has_emptied ? policy->slow_request_share : policy->inherited_share, added);
}

static bool is_all_replaced(const hf_evidence_row *row, const hf_policy *policy)
{
    return row->is_container && was_replaced(row->objects, row->count, policy) &&
           was_replaced(row->bytes, row->count, policy) &&
           varies_with_bytes(row, policy, row->objects.present);
}

/* A request is replaced, though the socket or the pooled connection that it has borrowed is old. */
static bool are_entries_replaced(const hf_evidence_row *row, const hf_policy *policy)
{
    return row->entries.lasting[0] == 0 && was_replaced(row->entries, row->count, policy) &&
           varies_with_bytes(row, policy, row->entries.present);
}

static bool do_entries_expire(const hf_evidence_row *row, const hf_policy *policy)
{
    size_t previous = row->count - 2;
    return hf_is_bound_by(row->known, HF_BOUND_EXPIRY) && previous > 0 &&
           row->entries.lasting[0] == 0 &&
           !is_at_least(row->entries.lasting[previous], policy->lasting_timer_share,
                        row->entries.present[previous]);
}

static bool keeps_its_gains(const hf_evidence_row *row, const hf_policy *policy)
{
    size_t previous = row->count - 2;
    int64_t aside = row->bytes.lasting[0] + row->connection_bytes;
    return previous > 0 &&
           !is_at_most(row->bytes.lasting[previous] - aside, policy->kept_gain_share,
                       HF_MAX(row->bytes.present[previous] - aside, 0));
}

bool hf_turns_over(const hf_evidence_row *row, const hf_policy *policy)
{
    int64_t gain = HF_MAX(hf_gain(row->bytes.present, row->count), 0);
    return row->entries.lasting && !keeps_its_gains(row, policy) &&
           is_at_most(row->accumulated_bytes, policy->most_accumulated_share, gain) &&
           (is_all_replaced(row, policy) || are_entries_replaced(row, policy) ||
            do_entries_expire(row, policy));
}

bool hf_accumulates(const hf_evidence_row *row, const hf_policy *policy)
{
    if (!row->entries.lasting)
        return false;
    for (size_t i = 0; i + 1 < row->count; i++)
        if (!is_at_most(llabs(hf_left(row->entries, i)), policy->count_tolerance,
                        row->entries.present[i]))
            return false;
    return hf_trend_of(row->entries.present, row->count, 1) == HF_TREND_STEADY;
}

/*
 * A cache also keeps some entries of each interval. It differs from a leak in that its old entries
 * leave, or its size has stopped growing.
 */
bool hf_leaves_residue(const hf_evidence_row *row, const hf_policy *policy)
{
    size_t previous = row->count - 2;
    hf_amounts entries = row->entries;
    if (previous == 0 || !entries.lasting || row->aged_entries < 0)
        return false;
    int64_t stayed = hf_stayed(entries, previous);
    bool has_churn = is_at_least(hf_left(entries, previous), policy->residue_churn_share, stayed);
    bool keeps_the_old = is_at_least(row->aged_entries, policy->residue_earlier_share, stayed) &&
                         is_at_most(llabs(row->aged_entries - entries.lasting[previous - 1]),
                                    policy->count_tolerance, stayed);
    bool gets_more =
        is_at_least(hf_stayed(entries, previous + 1), policy->residue_later_share, stayed);
    bool is_full =
        is_at_most(llabs(last_step(entries.present, row->count)), policy->count_tolerance, stayed);
    return stayed >= policy->fewest_residue_entries && !is_full && has_churn && keeps_the_old &&
           gets_more;
}
