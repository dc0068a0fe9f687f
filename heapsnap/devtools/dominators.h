/* The dominator tree and retained sizes, equal to DevTools'. */
#ifndef HF_HEAPSNAP_DEVTOOLS_DOMINATORS_H
#define HF_HEAPSNAP_DEVTOOLS_DOMINATORS_H

#include "heapsnap/graph.h"

/* Nodes by rank: the root is 0, and what a node dominates follows it, up to its `end`. */
typedef struct {
    uint32_t count;
    uint32_t *rank; /* by node; the others are by rank */
    uint32_t *node_at;
    uint32_t *parent;
    uint32_t *end;
    hf_wide_column retained_bytes; /* empty until hf_dominators_weigh */
} hf_dominators;

hf_dominators *hf_dominators_new(const hf_graph *graph);
void hf_dominators_free(hf_dominators *tree);

/* The same in less memory: it drops the graph's edges once it has read them. */
hf_dominators *hf_dominators_from_edges(hf_graph *graph);

void hf_dominators_weigh(hf_dominators *tree, const hf_wide_column *sizes);

/* What a set of nodes retains: the sum over members that no other member dominates. */
typedef struct {
    uint64_t bytes;
    uint32_t counted_until;
} hf_retained_sum;

/* Members must be added in the order of their ranks. */
static inline void hf_retained_add(hf_retained_sum *sum, const hf_dominators *tree, uint32_t rank)
{
    if (rank < sum->counted_until)
        return;
    sum->bytes += hf_wide_get(&tree->retained_bytes, rank);
    sum->counted_until = tree->end[rank];
}

/* The root's is itself. */
static inline uint32_t hf_dominator(const hf_dominators *tree, uint32_t node)
{
    return tree->node_at[tree->parent[tree->rank[node]]];
}

static inline uint64_t hf_retained(const hf_dominators *tree, uint32_t node)
{
    return hf_wide_get(&tree->retained_bytes, tree->rank[node]);
}

#endif
