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

/* Each of these is HF_NONE where V8 wrote no such edge, as for a value that is a small integer. */
typedef struct {
    uint32_t key, value;
    uint32_t pair_edge;
} hf_weak_pair;

typedef HF_ARRAY(hf_weak_pair) hf_weak_pairs;

/* Whether a collection's table is that of a WeakMap or a WeakSet that has had an entry. */
bool hf_is_weak_table(const hf_graph *graph, uint32_t table);

/* The live entries of such a table. The caller frees the items. */
hf_weak_pairs hf_list_weak_pairs(const hf_graph *graph, uint32_t table);

#endif
