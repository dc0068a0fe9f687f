/*
 * How old the newest snapshot's objects are. Ids only ever rise, so an object was there at an
 * earlier snapshot if its id is at most that snapshot's last.
 */
#ifndef HF_HEAPSNAP_COMPARE_SURVIVAL_H
#define HF_HEAPSNAP_COMPARE_SURVIVAL_H

#include "heapsnap/compare/history.h"
#include "heapsnap/heap.h"

/* Fills in `survival`. `newest` has its owners, and `last_ids` has one id for each snapshot. */
void hf_history_add_survival(hf_history *history, const hf_heap *newest, const uint64_t *last_ids);

#endif
