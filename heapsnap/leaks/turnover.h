/* Holders whose entries come and go: work in flight, batches, and leaks hidden among them. */
#ifndef HF_HEAPSNAP_LEAKS_TURNOVER_H
#define HF_HEAPSNAP_LEAKS_TURNOVER_H

#include "base/bits.h"
#include "heapsnap/compare/history.h"
#include "heapsnap/verdict/policy.h"

/* The frames of which hf_turns_over holds, and all below them. The caller frees the result. */
hf_bits *hf_find_turnover(const hf_history *history, const hf_policy *policy);

/*
 * The frames of which hf_leaves_residue holds, all below them, and the collections that have them.
 * NULL if there are none. The caller frees the result.
 */
hf_bits *hf_find_residue(const hf_history *history, const hf_policy *policy);

#endif
