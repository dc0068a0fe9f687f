/*
 * A block's scope info lists its variables' names in the order of the slots. But a slot that holds
 * a small integer takes no number, and one that holds `undefined` has no edge. So an edge's name is
 * certain only where as many slots are known to be skipped before it as at some place after it.
 */
#include "heapsnap/remap/blocks.h"

enum { MOST_NAMES = 128, HEADER_SLOTS = 4 };

typedef struct {
    uint32_t names[MOST_NAMES]; /* strings */
    uint32_t name_count;
    uint32_t edges[MOST_NAMES];
    uint32_t edge_count;
} block;

static bool find_edges(block *b, const hf_graph *graph, uint32_t scope)
{
    b->edge_count = 0;
    HF_FOR_EDGES (edge, graph, scope) {
        hf_edge_type type = hf_edge_type_of(graph, edge);
        if (type == HF_EDGE_VARIABLE || b->edge_count == MOST_NAMES)
            return false;
        if (type != HF_EDGE_HIDDEN)
            continue;
        if (b->edge_count &&
            graph->edge_name[edge] <= graph->edge_name[b->edges[b->edge_count - 1]])
            return false;
        b->edges[b->edge_count++] = edge;
    }
    return b->edge_count > 0;
}

/* The scope's size must leave room for just those names, with pointers of four bytes or eight. */
static bool find_names(block *b, const hf_graph *graph, uint32_t scope, uint32_t info)
{
    b->name_count = 0;
    HF_FOR_EDGES (edge, graph, info) {
        uint32_t name = hf_edge_to(graph, edge);
        if (hf_edge_type_of(graph, edge) == HF_EDGE_HIDDEN && b->name_count < MOST_NAMES &&
            graph->edge_name[edge] == b->name_count && graph->type[name] == HF_NODE_STRING)
            b->names[b->name_count++] = graph->name[name];
    }
    uint64_t slots = HEADER_SLOTS + b->name_count;
    uint64_t bytes = hf_wide_get(&graph->size, scope);
    return (bytes == 4 * slots || bytes == 8 * slots) &&
           graph->edge_name[b->edges[b->edge_count - 1]] < b->name_count;
}

/* How many slots are skipped before an edge, if it leads to a function that has its variable's
 * name. */
static uint32_t skipped_before(const block *b, const hf_graph *graph, uint32_t edge)
{
    uint32_t function = hf_edge_to(graph, edge);
    if (graph->type[function] != HF_NODE_CLOSURE)
        return HF_NONE;
    for (uint32_t i = 0; i < b->edge_count; i++)
        if (b->edges[i] != edge &&
            graph->name[hf_edge_to(graph, b->edges[i])] == graph->name[function])
            return HF_NONE;
    for (uint32_t slot = graph->edge_name[edge]; slot < b->name_count; slot++)
        if (b->names[slot] == graph->name[function])
            return slot - graph->edge_name[edge];
    return HF_NONE;
}

static void name_edges(hf_graph *graph, const block *b)
{
    uint32_t most[MOST_NAMES];
    uint32_t known[MOST_NAMES];
    uint32_t bound = b->name_count - 1 - graph->edge_name[b->edges[b->edge_count - 1]];
    for (uint32_t i = b->edge_count; i-- > 0;) {
        known[i] = bound ? skipped_before(b, graph, b->edges[i]) : 0;
        most[i] = bound = HF_MIN(bound, known[i]);
    }
    uint32_t least = 0;
    for (uint32_t i = 0; i < b->edge_count; i++) {
        uint32_t edge = b->edges[i];
        least = known[i] == HF_NONE ? least : HF_MAX(least, known[i]);
        uint32_t name = b->names[graph->edge_name[edge] + most[i]];
        if (least != most[i] || hf_text_starts(hf_graph_string(graph, name), "."))
            continue; /* a dot marks the engine's own */
        graph->edge[edge] = (uint32_t)HF_EDGE_VARIABLE << HF_NODE_BITS | hf_edge_to(graph, edge);
        graph->edge_name[edge] = name;
    }
}

void hf_name_block_variables(hf_graph *graph)
{
    block b;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (graph->type[node] != HF_NODE_OBJECT ||
            (hf_node_word(graph, node) != HF_WORD_SCOPE &&
             hf_node_word(graph, node) != HF_WORD_NUMBERED_SCOPE) ||
            !find_edges(&b, graph, node))
            continue;
        uint32_t info = hf_field(graph, node, HF_WORD_SCOPE_INFO);
        if (info == HF_NONE || !find_names(&b, graph, node, info))
            continue;
        name_edges(graph, &b);
        hf_map_put(&graph->blocks, info, 1);
    }
}
