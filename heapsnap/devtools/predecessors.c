/* Nothing here branches on whether a node has a list, which no processor could predict. */
#include "heapsnap/devtools/predecessors.h"

#include "heapsnap/devtools/spanning.h"

/* A count that is too high only wastes room, so this does not check which edges are essential. */
static void count_holders(uint32_t *counts, const hf_graph graph)
{
    for (uint32_t edge = 0; edge < graph.edge_count; edge++)
        counts[hf_edge_to(&graph, edge)]++;
}

/* Turns each count into the end of its list, and returns the length of them all. */
static size_t place_lists(uint32_t *counts, uint32_t node_count)
{
    uint32_t end = HF_EMPTY_LIST;
    for (uint32_t node = 0; node < node_count; node++) {
        uint32_t has_list = counts[node] > 1;
        end += (counts[node] + 1) * has_list;
        counts[node] = end * has_list;
    }
    return (size_t)end + 1;
}

/*
 * Each list fills from its end. To avoid a branch, an edge whose target has no list is written over
 * the empty list.
 */
static void fill_lists(hf_predecessors out, const hf_graph graph)
{
    enum { AHEAD = 32 };
    for (uint32_t node = 0; node < graph.node_count; node++) {
        HF_FOR_EDGES (edge, &graph, node) {
            if (edge + AHEAD < graph.edge_count)
                __builtin_prefetch(&out.list_of[hf_edge_to(&graph, edge + AHEAD)]);
            if (!hf_is_essential(&graph, edge))
                continue;
            uint32_t *start = &out.list_of[hf_edge_to(&graph, edge)];
            *start -= *start != HF_EMPTY_LIST;
            out.holders[*start] = node;
        }
    }
    out.holders[HF_EMPTY_LIST] = HF_NONE;
}

hf_predecessors hf_list_predecessors(const hf_graph *graph)
{
    hf_predecessors out = {.list_of = HF_NEW_ZEROED(uint32_t, graph->node_count)};
    count_holders(out.list_of, *graph);
    out.length = place_lists(out.list_of, graph->node_count);
    out.holders = hf_new_indexes(out.length);
    fill_lists(out, *graph);
    return out;
}
