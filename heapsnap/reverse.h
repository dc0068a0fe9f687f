/* What holds each node. It takes four bytes an edge, and pays off after a question or two. */
#ifndef HF_HEAPSNAP_REVERSE_H
#define HF_HEAPSNAP_REVERSE_H

#include "base/bits.h"
#include "heapsnap/graph.h"

/* Node n is held by holders[first[n]] up to, and without, holders[first[n + 1]]. */
typedef struct {
    uint32_t *first, *holders;
} hf_reverse_index;

/* Weak edges are left out. */
hf_reverse_index hf_reverse_index_new(const hf_graph *graph);
void hf_reverse_index_clear(hf_reverse_index *index);

/* The node, and all that lead to it without passing one of `starts`. The caller frees the set. */
hf_bits *hf_ancestors_of(const hf_reverse_index *index, uint32_t node_count, uint32_t node,
                         const hf_bits *starts);

#endif
