/* Makes one leak of several holders that grow for one reason. */
#ifndef HF_HEAPSNAP_LEAKS_MERGE_H
#define HF_HEAPSNAP_LEAKS_MERGE_H

#include "heapsnap/heap.h"
#include "heapsnap/leaks/leaks.h"

/* Equal for holders that are one field of one class, or events of one emitter; 0 for a variable. */
uint64_t hf_likeness(const hf_profile *tree, uint32_t node);

/* The frame of the field that this one is, or is an element of. */
uint32_t hf_field_frame(const hf_profile *tree, uint32_t node);

/* Whether the frame is one event's listeners in a Node emitter, or in a copy of that class. */
bool hf_is_event_list(const hf_profile *tree, uint32_t node);

/* Merges the leaks whose places in the tree show one cause, and sorts all by bytes gained. */
void hf_merge_leaks(hf_growth *growth);

/* The same for those that the newest heap's references tie together. */
void hf_fold_consequences(hf_growth *growth, const hf_history *history, const hf_heap *newest);

/* Adds a leak to another, and leaves it cleared. */
void hf_absorb_leak(hf_leak *into, hf_leak *leak, size_t snapshot_count);

/* Drops the cleared leaks, and sorts the rest. */
void hf_settle_leaks(hf_growth *growth);

#endif
