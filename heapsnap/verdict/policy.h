/* Every threshold by which a row of evidence is judged, with its reason. Shares are from 0 to 1. */
#ifndef HF_HEAPSNAP_VERDICT_POLICY_H
#define HF_HEAPSNAP_VERDICT_POLICY_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    /* Noise */

    /* A holder must gain this much in each half of a series. Idle programs move by less. */
    int64_t floor_bytes;
    /* The engine's caches and the browser's structures fill slowly, so they get a higher floor. */
    int64_t vague_floors;
    /* Less than this in each half is a few objects, and is not even listed. */
    int64_t least_listed_bytes;
    /* Where one interval or a changing load is all the evidence, listing starts at this share of
     * the floor. */
    double brief_listed_share;
    /* From this share of the floor, a slightly busier interval would pass it. */
    double near_floor_share;

    /* Pace: the rate of growth in the later half of a series, as a share of the earlier half's */

    /* What warms up slows down, and a leak does not. */
    double even_pace;
    /* Down to this pace, a dip in traffic is likelier than the end of the growth. */
    double settled_pace;
    /* Under this pace, the growth may have been a warm-up. */
    double stopped_pace;

    /* Entries that stay */

    /* A holder keeps its entries if those that left are under this share of those it gained. */
    double most_leaving_share;
    /* Traffic is uneven: an interval counts as a rise from 1 in so many of the busiest one. */
    int64_t burst_one_in;
    /* A quieter interval counts too if it brings many, which a finished warm-up does not. */
    int64_t quiet_one_in, fewest_when_quiet;
    /* With so many new entries in the last interval, a holder has not stopped, however slow. */
    int64_t fewest_late_entries;
    /* Uneven growth is less convincing, so it must come to this many floors in all. */
    int64_t uneven_floors;
    /* Where a table's doubling makes the bytes uneven, so many objects in each half decide. */
    int64_t fewest_steady_objects;
    /* V8 enlarges a table by at least this share of its size, and then leaves it for a while. */
    double table_step_share;
    /* A cache has begun to evict if its gain fell short by this share of the usual gain, */
    double eviction_shortfall_share;
    /* and entries that left account for this share of the shortfall. */
    double eviction_left_share;

    /* Entries that come and go */

    /* A few new objects inherit the ids of dead ones, and so seem to have stayed. */
    double inherited_share;
    /* So many may be slow requests, if those of the first snapshot have all ended, */
    double slow_request_share;
    /* and that snapshot had enough of them to tell. */
    int64_t fewest_ended;
    /* Timers fire if under this share outlive an interval, as those of idle connections do. */
    double lasting_timer_share;
    /* In `text += line` all is replaced too. In a batch, the number of objects varies by so many,
     */
    int64_t fewest_varying_objects;
    /* by at least this share of how much the bytes vary, */
    double varying_share;
    /* and no single value is more than this share of the change. */
    double largest_value_share;
    /* Counts within this share of each other are equal, since requests are under way. */
    double count_tolerance;
    /* A polling loop has a new timer in each round, and the same state. State above this share of
     * the gain shows that the loops pile up. */
    double most_accumulated_share;
    /* A queue whose jobs go back on it has new links, but keeps this share of the bytes it gained.
     */
    double kept_gain_share;
    /* Load that goes up and down seldom rises in all but this share of the intervals. */
    double backlog_dip_share;

    /* A few entries that stay among many that come and go */

    /* Fewer that stay in one interval may be chance. */
    int64_t fewest_residue_entries;
    /* Entries that leave, as a share of those that stay, from which they drown the leak. */
    double residue_churn_share;
    /* The interval before must have left this share as many, or the holder only started late. */
    double residue_earlier_share;
    /* The last interval must have brought this share as many, or the arrivals have ended. */
    double residue_later_share;

    /* Moves */

    /* Memory has only moved if the heap gained no more than this share of it in any interval, */
    double moved_heap_share;
    /* and this share of it is old. */
    double moved_old_share;

    /* Warm-up */

    /* Code that is compiled and files that are loaded once come to less than so many floors in
     * the later half of a series, unless they slow down, */
    int64_t most_warm_up_floors;
    /* and keep an even pace for no more than so many intervals. */
    size_t most_warm_up_intervals;
    /* Two large loads may fall into two intervals, but hardly of so many floors each. */
    int64_t most_load_floors;

    /* Under the floor, where the work's calls are known */

    /* A leak gains an entry in most calls: this share of them. */
    double leaking_call_share;
    /* So many entries convince whatever the number of calls, */
    int64_t convincing_entries;
    /* if a branch that this share of the calls take could have added them. */
    double rarest_branch_share;
    /* Fewer entries in an interval may be chance. */
    int64_t fewest_call_entries;
    /* The least that a number or a character adds to its holder. */
    int64_t slot_bytes;

    /* Under the floor, where the time is known */

    /* Growth that would come to this much in a day ends a server within weeks. */
    int64_t slow_bytes_a_day;
    /* It is a suspect once it has lasted longer than most warm-ups, */
    double slow_suspect_seconds;
    /* and a leak once it has lasted so long, with `convincing_entries` in each half. */
    double slow_leak_seconds;

    /* Among findings */

    /* A finding under this share of the unexplained growth is not the cause. */
    double least_cause_share;
} hf_policy;

/* For a heap that starts at this size. A negative `floor_bytes` asks for the usual floor. */
hf_policy hf_policy_for(int64_t heap_bytes, int64_t floor_bytes);

#endif
