#include "heapsnap/reverse.h"

hf_reverse_index hf_reverse_index_new(const hf_graph *graph)
{
    uint32_t *first = HF_NEW_ZEROED(uint32_t, (size_t)graph->node_count + 1);
    for (uint32_t edge = 0; edge < graph->edge_count; edge++)
        first[hf_edge_to(graph, edge)] += hf_edge_type_of(graph, edge) != HF_EDGE_WEAK;
    for (uint32_t node = 0; node < graph->node_count; node++)
        first[node + 1] += first[node];
    uint32_t *holders = HF_NEW(uint32_t, first[graph->node_count]);
    for (uint32_t node = 0; node < graph->node_count; node++)
        HF_FOR_EDGES (edge, graph, node)
            if (hf_edge_type_of(graph, edge) != HF_EDGE_WEAK)
                holders[--first[hf_edge_to(graph, edge)]] = node;
    return (hf_reverse_index){first, holders};
}

void hf_reverse_index_clear(hf_reverse_index *index)
{
    hf_free(index->first);
    hf_free(index->holders);
    *index = (hf_reverse_index){0};
}

hf_bits *hf_ancestors_of(const hf_reverse_index *index, uint32_t node_count, uint32_t node,
                         const hf_bits *starts)
{
    enum { AHEAD = 8 };
    hf_bits *found = hf_bits_new(node_count);
    uint32_t *queue = HF_NEW(uint32_t, node_count);
    uint32_t count = 0;
    hf_bits_add(found, node);
    if (!hf_bits_has(starts, node))
        queue[count++] = node;
    for (uint32_t next = 0; next < count; next++) {
        if (next + 2 * AHEAD < count) {
            __builtin_prefetch(&index->first[queue[next + 2 * AHEAD]]);
            __builtin_prefetch(&index->holders[index->first[queue[next + AHEAD]]]);
        }
        for (uint32_t i = index->first[queue[next]]; i < index->first[queue[next] + 1]; i++)
            if (hf_bits_claim(found, index->holders[i]) && !hf_bits_has(starts, index->holders[i]))
                queue[count++] = index->holders[i];
    }
    hf_free(queue);
    return found;
}
