/* Holders whose entries come and go: work in flight, batches, and leaks hidden among them. */
#ifndef HF_HEAPSNAP_LEAKS_TURNOVER_H
#define HF_HEAPSNAP_LEAKS_TURNOVER_H

#include "base/bits.h"
#include "heapsnap/compare/history.h"

/*
 * The frames that are work in flight or a batch: their entries vary in number, and none stays.
 * There are none where ids tell no age. The caller frees the result.
 */
hf_bits *hf_find_passing(const hf_history *history);

/*
 * Where a few entries of each interval stay for good among many that do not, as when an error path
 * forgets to remove its request, the many drown them. There, this makes each earlier snapshot count
 * only what is still in the newest. Returns the frames that it changed, for the caller to free.
 */
hf_bits *hf_sift_history(hf_history *history);

#endif
