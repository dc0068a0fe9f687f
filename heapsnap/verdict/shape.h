/*
 * What the numbers in a row show. The search for holders and the classifier ask the same questions,
 * so they cannot disagree.
 */
#ifndef HF_HEAPSNAP_VERDICT_SHAPE_H
#define HF_HEAPSNAP_VERDICT_SHAPE_H

#include "heapsnap/verdict/evidence.h"
#include "heapsnap/verdict/policy.h"

typedef bool hf_row_test(const hf_evidence_row *row, const hf_policy *policy);

/* The policy's floor, raised if the row is vague. */
int64_t hf_floor_of(const hf_evidence_row *row, const hf_policy *policy);

/* What the holder would gain at its rate so far; 0 if the time is unknown. */
double hf_bytes_a_day(const hf_evidence_row *row);

/* The distance from the lowest value to the highest. */
int64_t hf_swing(const int64_t *values, size_t count);

/* How many intervals gained less than `least`. */
size_t hf_count_dips(const int64_t *values, size_t count, int64_t least);

/* Whether the bytes are a leak's: by what stays where ages are known, and else by their trend. */
bool hf_keeps_growing(const hf_evidence_row *row, const hf_policy *policy, int64_t floor_bytes);

/* The entries keep getting more. */
hf_row_test hf_gains_entries;

/* Ages show that much of what the holder gained has left it again. */
hf_row_test hf_loses_entries;

/* Growth slowed because entries began to leave, as when a cache has filled. */
hf_row_test hf_has_begun_to_evict;

/* So little arrived lately that it may have been a warm-up, and no dip in traffic. */
hf_row_test hf_has_all_but_stopped;

/* A table with no objects in it grew in steps, and the next step is not yet overdue. */
hf_row_test hf_is_between_steps;

/* What the holder gained came from other holders, and the heap stayed as it was. */
hf_row_test hf_has_only_moved;

/* The entries vary in number, and none stays: work in flight, a batch, a backlog or a copy. */
hf_row_test hf_turns_over;

/* The entries get more, and none has left or moved in. */
hf_row_test hf_accumulates;

/*
 * A few entries of each interval stay for good among many that do not, as when an error path
 * forgets to remove its request.
 */
hf_row_test hf_leaves_residue;

#endif
