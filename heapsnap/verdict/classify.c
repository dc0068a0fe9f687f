/*
 * What grew in every interval is dismissed only if the evidence shows a harmless reason. If the
 * evidence leaves a doubt, it is a suspect.
 */
#include "heapsnap/verdict/classify.h"

#include "heapsnap/verdict/shape.h"

#include <math.h>

static const struct {
    hf_growth_class growth_class;
    const char *code;
} rules[] = {
#define HF_RULE(name, class, code) {HF_GROWTH_##class, code},
    HF_RULES(HF_RULE)
#undef HF_RULE
};

hf_growth_class hf_class_of_rule(hf_growth_rule rule)
{
    return rules[rule].growth_class;
}

const char *hf_rule_code(hf_growth_rule rule)
{
    return rules[rule].code;
}

static hf_decision settled(hf_growth_rule rule)
{
    return (hf_decision){.rule = rule};
}

static hf_decision unsettled(hf_growth_rule rule)
{
    return (hf_decision){.rule = rule, .is_open = true};
}

static int64_t gain_of(const hf_evidence_row *row)
{
    return hf_gain(row->bytes.present, row->count);
}

static int64_t share_of_floor(const hf_policy *policy, double share)
{
    return (int64_t)(share * (double)policy->floor_bytes);
}

static bool is_steady_at(const hf_evidence_row *row, int64_t floor_bytes)
{
    return hf_trend_of(row->bytes.present, row->count, floor_bytes) == HF_TREND_STEADY;
}

/* A table that doubles makes the bytes uneven, so the entries may keep the pace instead. */
static double pace_of(const hf_evidence_row *row)
{
    double pace = hf_late_pace(row->bytes.present, row->count);
    return row->entries.present ? HF_MAX(pace, hf_late_pace(row->entries.present, row->count))
                                : pace;
}

static bool is_long(const hf_evidence_row *row, const hf_policy *policy)
{
    return row->seconds >= policy->slow_leak_seconds;
}

/* Above the floor */

static hf_decision classify_growing(const hf_evidence_row *row, const hf_policy *policy)
{
    if (row->count == 2)
        return unsettled(HF_RULE_ONE_INTERVAL);
    /* Only one interval's entries are known to have stayed, and a short one shows little. */
    if (row->kind == HF_ROW_RESIDUE && row->count == 3 && !is_long(row, policy))
        return unsettled(HF_RULE_RESIDUE);
    if (hf_has_begun_to_evict(row, policy))
        return unsettled(HF_RULE_EVICTING);
    if (hf_has_all_but_stopped(row, policy))
        return unsettled(HF_RULE_SLOWED);
    if (row->awaits_collection && row->seconds > 0 && row->seconds < policy->collection_seconds)
        return unsettled(HF_RULE_KEEPS_GROWING);
    return (hf_decision){HF_RULE_KEEPS_GROWING, .is_open = pace_of(row) < policy->settled_pace};
}

/* Under the floor */

static int64_t fewest_entries_for(int64_t calls, const hf_policy *policy)
{
    double in_most_calls = ceil(policy->leaking_call_share * (double)calls);
    double in_a_branch =
        HF_MAX((double)policy->convincing_entries, policy->rarest_branch_share * (double)calls);
    return HF_MAX((int64_t)HF_MIN(in_most_calls, in_a_branch), policy->fewest_call_entries);
}

static bool keeps_pace_with_calls(const hf_evidence_row *row, const hf_policy *policy)
{
    if (!row->calls)
        return false;
    if (row->entries.present)
        return !hf_count_dips(row->entries.present, row->count,
                              fewest_entries_for(row->calls, policy));
    /* Numbers in an array, and the characters of a string, are no objects. */
    int64_t least_bytes = HF_MAX(row->calls, policy->convincing_entries) * policy->slot_bytes;
    return row->is_container && !hf_count_dips(row->bytes.present, row->count, least_bytes);
}

static bool adds_up_in_a_day(const hf_evidence_row *row, const hf_policy *policy)
{
    int64_t least_bytes = policy->slow_bytes_a_day * (row->is_vague ? policy->vague_floors : 1);
    return hf_bytes_a_day(row) >= (double)least_bytes && pace_of(row) >= policy->even_pace &&
           !hf_loses_entries(row, policy);
}

/*
 * How many times longer the intervals must be for the growth to pass the floor, or to have been
 * watched for long enough. 0 if they need not be longer.
 */
static double widening_for(const hf_evidence_row *row, const hf_policy *policy)
{
    double half_bytes = (double)HF_MAX(gain_of(row), 1) / 2;
    double widening = (double)hf_floor_of(row, policy) / half_bytes;
    if (!is_long(row, policy))
        widening = HF_MIN(widening, policy->slow_leak_seconds / row->seconds);
    return widening > 1 ? widening : 0;
}

static bool gains_in_each_half(const hf_evidence_row *row, int64_t entries)
{
    return row->entries.present &&
           hf_trend_of(row->entries.present, row->count, entries) == HF_TREND_STEADY;
}

static hf_decision classify_slow(const hf_evidence_row *row, const hf_policy *policy)
{
    if (is_long(row, policy) && row->count > 2 && row->kind == HF_ROW_PILE &&
        gains_in_each_half(row, policy->convincing_entries))
        return settled(HF_RULE_SLOW);
    bool has_holder = gains_in_each_half(row, policy->fewest_late_entries) ||
                      (row->is_container && !row->is_vague);
    if (!has_holder && is_long(row, policy))
        return settled(HF_RULE_UNDER_FLOOR);
    bool is_suspect = has_holder && row->seconds >= policy->slow_suspect_seconds;
    return (hf_decision){is_suspect ? HF_RULE_SLOW_SO_FAR : HF_RULE_UNDER_FLOOR, true,
                         widening_for(row, policy)};
}

static int64_t least_listed_bytes(size_t count, const hf_policy *policy)
{
    int64_t brief_bytes = count == 2 ? share_of_floor(policy, policy->brief_listed_share) : 0;
    return HF_MAX(policy->least_listed_bytes, brief_bytes);
}

static hf_decision classify_small(const hf_evidence_row *row, const hf_policy *policy)
{
    if (keeps_pace_with_calls(row, policy))
        return row->count == 2 ? unsettled(HF_RULE_EACH_CALL_SO_FAR) : settled(HF_RULE_EACH_CALL);
    if (!hf_keeps_growing(row, policy, least_listed_bytes(row->count, policy)))
        return settled(HF_RULE_NOISE);
    if (adds_up_in_a_day(row, policy))
        return classify_slow(row, policy);
    bool is_near =
        (double)gain_of(row) >= policy->near_floor_share * (double)hf_floor_of(row, policy);
    return (hf_decision){HF_RULE_UNDER_FLOOR, .is_open = is_near && !is_long(row, policy)};
}

static hf_decision classify_pile(const hf_evidence_row *row, const hf_policy *policy)
{
    bool is_large = hf_keeps_growing(row, policy, hf_floor_of(row, policy));
    hf_decision decision = is_large ? classify_growing(row, policy) : classify_small(row, policy);
    /* A holder that gains an entry in each call deserves another interval, even if the heap as a
     * whole did not grow. */
    bool is_first_sign = row->count == 2 && keeps_pace_with_calls(row, policy);
    if (!is_first_sign && hf_has_only_moved(row, policy))
        return settled(is_large ? HF_RULE_MOVED : HF_RULE_NOISE);
    return decision;
}

/* Entries that come and go */

static hf_decision classify_turnover(const hf_evidence_row *row, const hf_policy *policy)
{
    if (!is_steady_at(row, policy->floor_bytes)) {
        bool is_listed = hf_swing(row->bytes.present, row->count) >= policy->floor_bytes ||
                         is_steady_at(row, share_of_floor(policy, policy->brief_listed_share));
        return settled(is_listed ? HF_RULE_IN_FLIGHT : HF_RULE_NOISE);
    }
    size_t dips = hf_count_dips(row->bytes.present, row->count, 1);
    if ((double)dips > policy->backlog_dip_share * (double)(row->count - 1))
        return unsettled(HF_RULE_IN_FLIGHT);
    /* Timers and connections follow the load, which seldom rises evenly for long. */
    bool has_lasted = is_long(row, policy) && pace_of(row) >= policy->even_pace;
    return unsettled(hf_follows_load(row->known) && !has_lasted ? HF_RULE_KNOWN : HF_RULE_BACKLOG);
}

/* The rest */

static bool outlasts_a_warm_up(const hf_evidence_row *row, const hf_policy *policy)
{
    /* V8 goes on compiling for long, a little at a time. */
    bool is_long_series = row->count - 1 > policy->most_warm_up_intervals && !row->known;
    int64_t floors = is_long_series ? policy->vague_floors : policy->most_warm_up_floors;
    return row->count > 2 && is_steady_at(row, floors * policy->floor_bytes) &&
           hf_late_pace(row->bytes.present, row->count) >= policy->even_pace;
}

static hf_decision classify_other(const hf_evidence_row *row, const hf_policy *policy)
{
    static const hf_growth_rule by_trend[] = {
        [HF_TREND_FLAT] = HF_RULE_REPLACED,
        [HF_TREND_STEADY] = HF_RULE_PARTS_GREW_ONCE,
        [HF_TREND_SLIGHT] = HF_RULE_UNDER_FLOOR,
        [HF_TREND_SLOWED] = HF_RULE_LEVELLING_OFF,
        [HF_TREND_LEVELLED_OFF] = HF_RULE_LEVELLED_OFF,
        [HF_TREND_GREW_ONCE] = HF_RULE_GREW_ONCE,
        [HF_TREND_UP_AND_DOWN] = HF_RULE_UP_AND_DOWN,
        [HF_TREND_SHRANK] = HF_RULE_SHRANK,
    };
    const int64_t *bytes = row->bytes.present;
    hf_trend trend = hf_trend_of(bytes, row->count, policy->floor_bytes);
    if (trend == HF_TREND_STEADY && hf_has_only_moved(row, policy))
        return settled(HF_RULE_MOVED);
    if (outlasts_a_warm_up(row, policy))
        return unsettled(HF_RULE_NO_HOLDER);
    if (!row->is_vague && !row->entries.present && hf_is_between_steps(row, policy))
        return unsettled(HF_RULE_BETWEEN_STEPS);
    if (trend == HF_TREND_SLOWED && row->is_container && !hf_count_dips(bytes, row->count, 1) &&
        !hf_loses_entries(row, policy))
        return unsettled(HF_RULE_SLOWED);
    /* A rise is over once two intervals have been quiet. */
    bool has_risen = trend != HF_TREND_FLAT && trend != HF_TREND_UP_AND_DOWN;
    int64_t late_bytes = bytes[row->count - 1] - bytes[row->count - HF_MIN(row->count, 3)];
    return (hf_decision){by_trend[trend],
                         .is_open = has_risen && late_bytes >= hf_floor_of(row, policy)};
}

static bool is_within_known_bound(const hf_evidence_row *row, const hf_policy *policy)
{
    switch (row->known->bound) {
    case HF_BOUND_ALWAYS:
    case HF_BOUND_TESTS:
        return true;
    case HF_BOUND_WARM_UP:
        return !outlasts_a_warm_up(row, policy);
    case HF_BOUND_ENTRIES:
        return row->entries.present &&
               row->entries.present[row->count - 1] <= row->known->most_entries;
    default: /* Timers and connections can leak: see classify_turnover. */
        return false;
    }
}

static hf_decision classify_by_kind(const hf_evidence_row *row, const hf_policy *policy)
{
    bool is_listed = hf_swing(row->bytes.present, row->count) >= HF_MAX(policy->floor_bytes, 1);
    switch (row->kind) {
    case HF_ROW_OTHER:
        return classify_other(row, policy);
    case HF_ROW_TURNOVER:
        return classify_turnover(row, policy);
    case HF_ROW_PASSING:
        return settled(is_listed ? HF_RULE_IN_FLIGHT : HF_RULE_NOISE);
    case HF_ROW_SPARE_ROOM:
        return settled(is_listed ? HF_RULE_SPARE_ROOM : HF_RULE_NOISE);
    default:
        return classify_pile(row, policy);
    }
}

hf_decision hf_classify(const hf_evidence_row *row, const hf_policy *policy)
{
    int64_t swing_bytes = hf_swing(row->bytes.present, row->count);
    if (row->is_ignored)
        return settled(swing_bytes >= policy->least_listed_bytes ? HF_RULE_IGNORED : HF_RULE_NOISE);
    if (row->known && is_within_known_bound(row, policy)) {
        int64_t least_bytes = row->kind == HF_ROW_OTHER ? policy->floor_bytes : 0;
        return settled(swing_bytes >= HF_MAX(least_bytes, 1) ? HF_RULE_KNOWN : HF_RULE_NOISE);
    }
    hf_decision decision = classify_by_kind(row, policy);
    return row->has_bound && hf_is_finding(decision) ? settled(HF_RULE_BOUNDED) : decision;
}

bool hf_is_one_off(const hf_evidence_row *row, hf_decision decision)
{
    return decision.rule == HF_RULE_GREW_ONCE || decision.rule == HF_RULE_PARTS_GREW_ONCE ||
           decision.rule == HF_RULE_LEVELLED_OFF || decision.rule == HF_RULE_LEVELLING_OFF ||
           (decision.rule == HF_RULE_KNOWN && hf_is_bound_by(row->known, HF_BOUND_WARM_UP));
}

static bool rises_evenly(const hf_evidence_row *row, int64_t floors, const hf_policy *policy)
{
    return row->count > 2 && is_steady_at(row, floors * policy->floor_bytes) &&
           hf_late_pace(row->bytes.present, row->count) >= policy->even_pace &&
           !hf_count_dips(row->bytes.present, row->count, policy->floor_bytes);
}

bool hf_do_one_offs_recur(const hf_evidence_row *sum, const hf_policy *policy)
{
    return rises_evenly(
        sum, sum->count > 3 ? policy->most_warm_up_floors : policy->most_load_floors, policy);
}

bool hf_is_churn(const hf_evidence_row *row, hf_decision decision)
{
    (void)row;
    return decision.rule == HF_RULE_UP_AND_DOWN || decision.rule == HF_RULE_SHRANK ||
           decision.rule == HF_RULE_IN_FLIGHT;
}

bool hf_does_churn_add_up(const hf_evidence_row *sum, const hf_policy *policy)
{
    return rises_evenly(sum, policy->vague_floors, policy) &&
           hf_stayed(sum->bytes, sum->count - 2) >= policy->vague_floors * policy->floor_bytes;
}

hf_decision hf_classify_unexplained(const hf_evidence_row *row, const hf_policy *policy)
{
    return is_steady_at(row, policy->vague_floors * policy->floor_bytes)
               ? unsettled(HF_RULE_UNEXPLAINED)
               : settled(HF_RULE_NOISE);
}

bool hf_is_plain_growth(hf_growth_rule rule)
{
    return rule == HF_RULE_KEEPS_GROWING || rule == HF_RULE_ONE_INTERVAL ||
           rule == HF_RULE_EVICTING || rule == HF_RULE_RESIDUE || rule == HF_RULE_BOUNDED;
}

hf_decision hf_weigh(hf_decision decision, int64_t gain_bytes, hf_rivals rivals,
                     const hf_policy *policy)
{
    if (!hf_is_finding(decision))
        return decision;
    if ((double)gain_bytes < policy->least_cause_share * (double)rivals.unexplained_bytes)
        return settled(HF_RULE_TOO_SMALL);
    if (!hf_is_plain_growth(decision.rule) && gain_bytes < rivals.leak_bytes)
        return settled(HF_RULE_BESIDE_LEAK);
    return decision;
}

int64_t hf_lowest_floor(size_t snapshot_count, int64_t calls, const hf_policy *policy)
{
    int64_t listed_bytes = least_listed_bytes(snapshot_count, policy);
    if (!calls)
        return listed_bytes;
    return HF_MIN(listed_bytes, 2 * fewest_entries_for(calls, policy) * policy->slot_bytes);
}
