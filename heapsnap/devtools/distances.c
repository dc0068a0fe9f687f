#include "heapsnap/devtools/distances.h"

#include "heapsnap/pairs.h"

typedef struct {
    const hf_graph *graph;
    uint32_t *distance;
    hf_indexes queue;
    hf_strings pairs;
    hf_map pair_edges_met;
} search;

/* A WeakMap's value is as far away as the farther of its key and its table. */
static bool is_second_of_pair(search *s, uint32_t edge)
{
    hf_pair_name name;
    (void)hf_parse_pair_name(&name, hf_edge_text(s->graph, edge));
    return hf_map_add(&s->pair_edges_met, hf_strings_intern(&s->pairs, name.identity), 1) % 2 == 0;
}

/* Descriptor arrays are shared between hidden classes, and their values may be stale. */
static bool is_descriptor_value(const hf_graph *graph, uint32_t edge)
{
    uint64_t index = graph->edge_name[edge];
    if (!hf_edge_has_index(graph, edge) && !hf_text_to_u64(&index, hf_edge_text(graph, edge), 10))
        return false;
    return index >= 2 && index % 3 == 1;
}

static bool is_followed(search *s, uint32_t node, uint32_t edge)
{
    const hf_graph *graph = s->graph;
    hf_edge_type type = hf_edge_type_of(graph, edge);
    if (type == HF_EDGE_WEAK)
        return false;
    if (graph->type[node] == HF_NODE_HIDDEN && hf_node_word(graph, node) == HF_WORD_REALM &&
        hf_edge_word(graph, edge) == HF_WORD_SLOPPY_FUNCTION_MAP)
        return false;
    if (graph->type[node] == HF_NODE_STORAGE &&
        hf_node_word(graph, node) == HF_WORD_MAP_DESCRIPTORS)
        return !is_descriptor_value(graph, edge);
    return !hf_is_pair_edge(graph, edge) || hf_is_cut_pair(graph, edge) ||
           is_second_of_pair(s, edge);
}

static void reach(search *s, uint32_t node, uint32_t distance)
{
    if (s->distance[node] != HF_NONE)
        return;
    s->distance[node] = distance;
    HF_PUSH(&s->queue, node);
}

uint32_t *hf_distances(const hf_graph *graph)
{
    search s = {.graph = graph, .distance = hf_new_indexes(graph->node_count)};
    HF_RESERVE(&s.queue, graph->node_count);
    HF_FOR_EDGES (edge, graph, graph->root)
        if (hf_is_user_root(graph, edge))
            reach(&s, hf_edge_to(graph, edge), 1);
    /* With user roots, DevTools shows no distance for what only the engine reaches. */
    if (s.queue.count == 0)
        reach(&s, graph->root, 0);

    for (size_t i = 0; i < s.queue.count; i++) {
        uint32_t node = s.queue.items[i];
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t referent = hf_edge_to(graph, edge);
            if (s.distance[referent] == HF_NONE && is_followed(&s, node, edge))
                reach(&s, referent, s.distance[node] + 1);
        }
    }
    s.distance[graph->root] = hf_has_user_root(graph) ? HF_NONE : 0;
    hf_free(s.queue.items);
    hf_strings_clear(&s.pairs);
    hf_map_clear(&s.pair_edges_met);
    return s.distance;
}
