/*
 * The owner tree: each object counted once, in a frame that says which variable holds it.
 * docs/architecture.md gives the rules and their reasons.
 */
#ifndef HF_HEAPSNAP_OWNERS_TREE_H
#define HF_HEAPSNAP_OWNERS_TREE_H

#include "heapsnap/owners/reach.h"

typedef struct {
    hf_profile *profile; /* one metric, "bytes", which adds up to the heap's total */
    uint32_t *frame_of;  /* per graph node: its node in the profile */
    hf_bits *named; /* the graph nodes that their frame's label names, as against their parts */
    const hf_graph *graph;
} hf_owners;

/* With `as_dominators`, nothing is moved, so a frame's width is its retained size. */
hf_owners hf_owners_new(const hf_reach *reach, bool as_dominators);
void hf_owners_clear(hf_owners *owners);

/* Adds retained sizes, and marks the frames whose objects or contents are mostly held elsewhere
 * too. */
void hf_owners_annotate(hf_owners *owners, const hf_dominators *dominators);

#endif
