/* The program's own trees: objects whose `parent` holds them, in a field or in an array. */
#ifndef HF_HEAPSNAP_OWNERS_KIN_H
#define HF_HEAPSNAP_OWNERS_KIN_H

#include "base/bits.h"
#include "heapsnap/graph.h"

/* Both are NULL if the heap has no such tree. */
typedef struct {
    hf_bits *children; /* by node */
    hf_bits *branches; /* by edge: those by which a parent, or its array, holds a child */
} hf_kin;

hf_kin hf_find_kin(const hf_graph *graph);
void hf_kin_clear(hf_kin *kin);

/* Whether the edge enters a tree from the side, as an index of some of its nodes does. */
static inline bool hf_bypasses_parent(const hf_kin *kin, uint32_t edge, uint32_t referent)
{
    return kin->children && hf_bits_has(kin->children, referent) &&
           !hf_bits_has(kin->branches, edge);
}

#endif
