#include "heapsnap/verdict/policy.h"

#include "base/text.h"

static const hf_policy usual = {
    .floor_bytes = 50000,
    .vague_floors = 8,
    .least_listed_bytes = 200,
    .brief_listed_share = 1.0 / 5,
    .near_floor_share = 1.0 / 2,

    .even_pace = 3.0 / 4,
    .settled_pace = 1.0 / 2,
    .stopped_pace = 1.0 / 8,

    .most_leaving_share = 1.0 / 4,
    .burst_one_in = 8,
    .quiet_one_in = 25,
    .fewest_when_quiet = 25,
    .fewest_late_entries = 10,
    .uneven_floors = 2,
    .fewest_steady_objects = 100,
    .table_step_share = 2.0 / 5,
    .eviction_shortfall_share = 1.0 / 3,
    .eviction_left_share = 3.0 / 4,

    .inherited_share = 1.0 / 32,
    .slow_request_share = 1.0 / 8,
    .fewest_ended = 8,
    .lasting_timer_share = 1.0 / 2,
    .fewest_varying_objects = 4,
    .varying_share = 1.0 / 5,
    .largest_value_share = 1.0 / 2,
    .count_tolerance = 1.0 / 16,
    .most_accumulated_share = 1.0 / 16,
    .kept_gain_share = 1.0 / 2,
    .backlog_dip_share = 1.0 / 6,

    .fewest_residue_entries = 10,
    .residue_churn_share = 1.0 / 4,
    .residue_earlier_share = 2.0 / 3,
    .residue_later_share = 1.0 / 2,

    .collection_seconds = 30,

    .moved_heap_share = 1.0 / 4,
    .moved_old_share = 1.0 / 2,

    .most_warm_up_floors = 40,
    .most_warm_up_intervals = 3,
    .most_load_floors = 200,

    .leaking_call_share = 3.0 / 4,
    .convincing_entries = 100,
    .rarest_branch_share = 1.0 / 20,
    .fewest_call_entries = 3,
    .slot_bytes = 4,

    .slow_bytes_a_day = 50000000,
    .slow_suspect_seconds = 20,
    .slow_leak_seconds = 60,

    .least_cause_share = 1.0 / 4,
};

hf_policy hf_policy_for(int64_t heap_bytes, int64_t floor_bytes)
{
    /* A larger program moves more when it is idle. */
    enum { HEAP_BYTES_PER_FLOOR_BYTE = 2000 };
    hf_policy policy = usual;
    policy.floor_bytes = floor_bytes >= 0
                             ? floor_bytes
                             : HF_MAX(usual.floor_bytes, heap_bytes / HEAP_BYTES_PER_FLOOR_BYTE);
    return policy;
}
