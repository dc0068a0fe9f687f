/* Every threshold by which a row of evidence is judged, with its reason. Shares are from 0 to 1. */
#ifndef HF_HEAPSNAP_VERDICT_POLICY_H
#define HF_HEAPSNAP_VERDICT_POLICY_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    /* Noise */

    /* A holder must gain this much in each half of a series. Idle programs move by less. */
    int64_t floor_bytes;
    /* Growth with no holder to blame must reach this many floors, because the engine's caches and
     * the browser's structures fill slowly. */
    int64_t vague_floors;
    /* A smaller gain in each half is only a few objects, and is not even listed as dismissed. */
    int64_t least_listed_bytes;
    /* With only two snapshots, or for entries that come and go, small changes are mostly chance.
     * They are listed only from this share of the floor. */
    double brief_listed_share;
    /* Growth from this share of the floor leaves the verdict unsettled, since a slightly busier
     * interval would pass the floor. */
    double near_floor_share;

    /* Pace: the rate of growth in the later half of a series, as a share of the earlier half's */

    /* Growth counts as even from this pace. A warm-up slows down more, and a leak does not. */
    double even_pace;
    /* A leak is settled from this pace. So slight a slowdown is more likely a dip in traffic than
     * the end of the growth. */
    double settled_pace;
    /* Under this pace, the growth may have been a warm-up. */
    double stopped_pace;

    /* Entries that stay */

    /* A holder keeps its entries if those that left are under this share of those it gained. */
    double most_leaving_share;
    /* Traffic is uneven, so an interval counts as a rise if it gains as much as the busiest
     * interval's gain divided by this. */
    int64_t burst_one_in;
    /* The same divisor for a quieter interval, which must also gain `fewest_when_quiet`. A warm-up
     * that has finished gains less than that. */
    int64_t quiet_one_in, fewest_when_quiet;
    /* A holder that gains this many entries in the last interval has not stopped growing, however
     * much it has slowed. */
    int64_t fewest_late_entries;
    /* Uneven growth is less convincing, so it must come to this many floors in all. */
    int64_t uneven_floors;
    /* A table that doubles makes the bytes uneven. The growth is still steady if each half of the
     * series gains this many objects. */
    int64_t fewest_steady_objects;
    /* V8 enlarges a table by at least this share of its size, and then leaves it for a while. */
    double table_step_share;
    /* A cache may have begun to evict if its last gain fell short of the usual one by this
     * share. */
    double eviction_shortfall_share;
    /* It has, if the entries that left account for this share of that shortfall. */
    double eviction_left_share;

    /* Entries that come and go */

    /* Entries count as replaced if at most this share stayed. A few new objects inherit the ids of
     * dead ones, and so only seem to have stayed. */
    double inherited_share;
    /* If the first snapshot's entries have all left, this larger share may stay: they are probably
     * slow requests. */
    double slow_request_share;
    /* The first snapshot must have had this many entries for that to apply. */
    int64_t fewest_ended;
    /* Timers count as firing if under this share of them outlive an interval. The timeouts of idle
     * connections always leave a few. */
    double lasting_timer_share;
    /* The next three tell a batch from `text += line`, which also replaces all its memory. In a
     * batch, the number of objects varies by at least this many. */
    int64_t fewest_varying_objects;
    /* In proportion, that number varies by at least this share of how much the bytes vary. */
    double varying_share;
    /* No single value makes up more than this share of the change in bytes. */
    double largest_value_share;
    /* Counts that differ by less than this share are taken as equal, since a few requests are
     * always under way. */
    double count_tolerance;
    /* A polling loop replaces its timer in each round, but keeps its state. If the memory that
     * stays is over this share of the gain, the loops themselves are piling up. */
    double most_accumulated_share;
    /* A queue that puts its jobs back has new links in each snapshot. It does not count as work in
     * flight if it keeps over this share of the bytes that it gained. */
    double kept_gain_share;
    /* Growth may be a backlog if it pauses in at most this share of the intervals. A load that goes
     * up and down pauses more often. */
    double backlog_dip_share;

    /* A few entries that stay among many that come and go */

    /* This many entries must stay in one interval. Fewer may be chance. */
    int64_t fewest_residue_entries;
    /* The entries that leave hide the leak once they come to this share of those that stay. */
    double residue_churn_share;
    /* The interval before must have left this share of that number. Otherwise the holder has only
     * just begun to fill. */
    double residue_earlier_share;
    /* The last interval must have brought this share of that number. Otherwise entries have stopped
     * arriving. */
    double residue_later_share;

    /* Finalizers run only after a full collection, so a registry is given this long to see one. */
    double collection_seconds;

    /* Moves */

    /* A holder's gain may only have moved there from other holders if, in every interval, the whole
     * heap gained no more than this share of it. */
    double moved_heap_share;
    /* This share of the gain must also have been in the first snapshot already. */
    double moved_old_share;

    /* Warm-up */

    /* Compiled code and loaded files stop counting as a warm-up if they gain this many floors in
     * each half of a series, and do not slow down. */
    int64_t most_warm_up_floors;
    /* A warm-up keeps an even pace for at most this many intervals. In a longer series,
     * `vague_floors` applies instead. */
    size_t most_warm_up_intervals;
    /* With three snapshots, a healthy program may load a large module in each interval, but hardly
     * one of this many floors. */
    int64_t most_load_floors;

    /* Under the floor, where the work's calls are known */

    /* A holder leaks if it gains an entry in this share of the calls. */
    double leaking_call_share;
    /* It also leaks if it gains this many entries in each interval, as from a branch that few calls
     * take. */
    int64_t convincing_entries;
    /* Those entries must come to this share of the calls as well. */
    double rarest_branch_share;
    /* Fewer entries in an interval may be chance. */
    int64_t fewest_call_entries;
    /* The least that a number or a character adds to its holder. */
    int64_t slot_bytes;

    /* Under the floor, where the time is known */

    /* Growth that would come to this much in a day ends a server within weeks. */
    int64_t slow_bytes_a_day;
    /* Such growth is a suspect after this long, which is longer than most warm-ups. */
    double slow_suspect_seconds;
    /* It is a leak after this long, if it gained `convincing_entries` in each half. */
    double slow_leak_seconds;

    /* Among findings */

    /* A finding under this share of the unexplained growth is not the cause. */
    double least_cause_share;
} hf_policy;

/* For a heap that starts at this size. A negative `floor_bytes` asks for the usual floor. */
hf_policy hf_policy_for(int64_t heap_bytes, int64_t floor_bytes);

#endif
