#include "heapsnap/devtools/detached.h"

/* Only DOM nodes with a JavaScript wrapper have a state in the file. It spreads to the others. */
static void spread(const hf_graph *graph, uint8_t state, hf_bits *marked, hf_bits *settled)
{
    hf_indexes pending = {0};
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->detachedness[node] == state && graph->type[node] == HF_NODE_NATIVE)
            HF_PUSH(&pending, node);
    while (pending.count) {
        uint32_t node = pending.items[--pending.count];
        if (marked)
            hf_bits_add(marked, node);
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t referent = hf_edge_to(graph, edge);
            hf_edge_type type = hf_edge_type_of(graph, edge);
            if (type != HF_EDGE_HIDDEN && type != HF_EDGE_WEAK &&
                graph->type[referent] == HF_NODE_NATIVE && !graph->detachedness[referent] &&
                hf_bits_claim(settled, referent))
                HF_PUSH(&pending, referent);
        }
    }
    hf_free(pending.items);
}

hf_bits *hf_find_detached(const hf_graph *graph)
{
    hf_bits *detached = hf_bits_new(graph->node_count);
    if (!graph->detachedness) {
        for (uint32_t node = 0; node < graph->node_count; node++)
            if (graph->type[node] == HF_NODE_NATIVE &&
                hf_text_starts(hf_node_text(graph, node), HF_DETACHED_PREFIX))
                hf_bits_add(detached, node);
    } else if (memchr(graph->detachedness, HF_DETACHED, graph->node_count)) {
        hf_bits *settled = hf_bits_new(graph->node_count);
        spread(graph, HF_ATTACHED, NULL, settled);
        spread(graph, HF_DETACHED, detached, settled);
        hf_free(settled);
    }
    return detached;
}
