/*
 * How old the newest snapshot's objects are. Ids only ever rise, so an object was there at an
 * earlier snapshot if its id is at most that snapshot's last.
 */
#ifndef HF_HEAPSNAP_COMPARE_SURVIVAL_H
#define HF_HEAPSNAP_COMPARE_SURVIVAL_H

#include "heapsnap/compare/history.h"
#include "heapsnap/heap.h"

/* How many objects of each frame of one snapshot's owner tree were in the snapshot before it. */
typedef struct {
    uint64_t last_id; /* that earlier one's */
    HF_ARRAY(uint32_t) counts;
} hf_aged;

/* The heap has its owners. The caller frees `counts.items`. */
hf_aged hf_count_aged(const hf_heap *heap, uint64_t last_id);

/*
 * Fills in `survival`. `newest` has its owners, and `last_ids` has one id for each snapshot. `aged`
 * is of the snapshot before the last, or empty.
 */
void hf_history_add_survival(hf_history *history, const hf_heap *newest, const uint64_t *last_ids,
                             const hf_aged *aged);

#endif
