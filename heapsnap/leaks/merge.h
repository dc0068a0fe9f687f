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
void hf_merge_leaks(hf_leaks *leaks, const hf_size_tree *sizes);

/*
 * Gives for each leak the index of the one that it grows along with, or its own, by the references
 * in the newest heap. `frames` maps that heap's frames to the size tree's. The caller frees the
 * result.
 */
uint32_t *hf_find_leaders(const hf_leaks *leaks, const hf_size_tree *sizes, const hf_heap *newest,
                          const uint32_t *frames);

/* Adds a leak to another, and leaves it cleared. */
void hf_absorb_leak(hf_leak *into, hf_leak *leak, size_t snapshot_count);

#endif
