/* The depth-first search that dominators are computed from, over DevTools' essential edges. */
#ifndef HF_HEAPSNAP_DEVTOOLS_SPANNING_H
#define HF_HEAPSNAP_DEVTOOLS_SPANNING_H

#include "heapsnap/graph.h"

/*
 * A node, under the number that the search gave it. The root is 0. Each later step of finding
 * dominators reuses the two fields that the step before has finished with.
 */
typedef struct {
    uint32_t parent;
    uint32_t semi; /* the lowest number with an edge to it */
    union {
        uint32_t first_predecessor;
        uint32_t node, ancestor, jump, subtree_count;
    };
    union {
        uint32_t next_edge, lowest_semi, depth, next_rank;
    };
} hf_vertex;

typedef struct {
    hf_vertex *vertices;
    uint32_t *number;       /* by node */
    uint32_t *predecessors; /* of each vertex in turn: the higher numbers with an edge to it */
    uint32_t predecessor_count;
} hf_spanning_tree;

/* Numbers every node: what the root does not reach hangs from it. The caller frees the arrays. */
hf_spanning_tree hf_span(const hf_graph *graph);

#endif
