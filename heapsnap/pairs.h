/* A WeakMap's entry is two edges to its value, one from its key and one from its table. */
#ifndef HF_HEAPSNAP_PAIRS_H
#define HF_HEAPSNAP_PAIRS_H

#include "heapsnap/graph.h"

/* Gives those edges their own types, once the graph has its words. */
void hf_mark_pair_edges(hf_graph *graph);

static inline bool hf_is_pair_edge(const hf_graph *graph, uint32_t edge)
{
    hf_edge_type type = hf_edge_type_of(graph, edge);
    return type == HF_EDGE_PAIR_KEY || type == HF_EDGE_PAIR_TABLE;
}

/* DevTools takes a pair whose name V8 has cut for two ordinary edges, and our sizes are its own. */
static inline bool hf_is_cut_pair(const hf_graph *graph, uint32_t edge)
{
    return hf_map_has(&graph->cut_pairs, edge);
}

/* The key of the entry that a pair's edge, from this node, is of. False if the file hides it. */
bool hf_key_of_pair(hf_pair_key *out, const hf_graph *graph, uint32_t from, uint32_t edge);

#endif
