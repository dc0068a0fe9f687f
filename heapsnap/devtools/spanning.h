/* The depth-first search that dominators are computed from, over DevTools' essential edges. */
#ifndef HF_HEAPSNAP_DEVTOOLS_SPANNING_H
#define HF_HEAPSNAP_DEVTOOLS_SPANNING_H

#include "base/bits.h"
#include "heapsnap/pairs.h"

/* A vertex is a node under the number that the search gave it. The root is 0. */
typedef struct {
    uint32_t *vertex_of; /* by node; the others are by vertex */
    uint32_t *node_at, *parent;
    hf_bits *in_page;       /* edges into the page from outside it count for nothing */
    hf_bits *held_by_root;  /* by an edge that is not the tree's */
    uint32_t reached_count; /* the rest is cycles of garbage, whose edges count for nothing */
} hf_spanning_tree;

/* Numbers every node: what the root does not reach hangs from it. The caller frees the arrays. */
hf_spanning_tree hf_span(const hf_graph *graph);

static inline bool hf_is_essential(const hf_graph *graph, uint32_t edge)
{
    hf_edge_type type = hf_edge_type_of(graph, edge);
    if (__builtin_expect(type < HF_EDGE_SHORTCUT, true))
        return true;
    return type != HF_EDGE_WEAK && type != HF_EDGE_SHORTCUT &&
           (type != HF_EDGE_PAIR_TABLE || hf_is_cut_pair(graph, edge));
}

#endif
