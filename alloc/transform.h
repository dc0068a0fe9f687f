/*
 * Reshapes a profile. Each function returns a new one, with the same metrics, that the caller
 * frees. Only focusing changes the totals.
 */
#ifndef HF_ALLOC_TRANSFORM_H
#define HF_ALLOC_TRANSFORM_H

#include "alloc/tree.h"
#include "base/pattern.h"

/* Keeps the stacks through a frame whose name, or name and location, match. */
hf_profile *hf_profile_focus(const hf_profile *profile, const hf_pattern *pattern);

/* Takes out the frames that match. Their weight and their children go to their parents. */
hf_profile *hf_profile_hide(const hf_profile *profile, const hf_pattern *pattern);

/*
 * Reverses each stack, and stops following one once it is narrower than `min_share` of the whole.
 * The result can be quadratic in size, so the longest stacks of a huge one end in "(deeper)".
 */
hf_profile *hf_profile_invert(const hf_profile *profile, hf_measure measure, double min_share);

/* Zero is no limit. */
typedef struct {
    double min_share;   /* of the whole width, from 0 to 1 */
    uint32_t max_nodes; /* met by raising that share; "(other)" frames come on top */
    uint32_t max_depth;
    hf_indexes spared; /* nodes that stay however narrow they are */
    uint32_t *node_of; /* if set, gets each node's number in the result, or HF_NONE if it is gone */
} hf_pruning;

/*
 * Gathers each node's narrow children into "(other)", and what is too deep into "(deeper)". A node
 * stays if it is wide enough by any of the measures.
 */
hf_profile *hf_profile_prune(const hf_profile *profile, const hf_measure *measures,
                             size_t measure_count, hf_pruning pruning);

#endif
