#include "heapsnap/graph.h"

void hf_graph_drop_details(hf_graph *graph)
{
    hf_free(graph->type);
    hf_free(graph->name);
    hf_wide_clear(&graph->id);
    hf_wide_clear(&graph->size);
    hf_free(graph->detachedness);
    hf_free(graph->location);
    hf_free(graph->trace);
    hf_free(graph->edge_name);
    graph->type = NULL;
    graph->detachedness = NULL;
    graph->name = graph->location = graph->trace = graph->edge_name = NULL;
}

void hf_graph_drop_edges(hf_graph *graph)
{
    hf_free(graph->first_edge);
    hf_free(graph->edge);
    graph->first_edge = graph->edge = NULL;
}

void hf_graph_free(hf_graph *graph)
{
    if (!graph)
        return;
    hf_graph_drop_details(graph);
    hf_graph_drop_edges(graph);
    hf_map_clear(&graph->cut_pairs);
    hf_free(graph->page_starts.items);
    hf_strings_clear(&graph->strings);
    hf_free(graph->word);
    if (graph->own_names)
        hf_map_clear(&graph->own_names->hashes);
    hf_free(graph->own_names);
    hf_strings_clear(&graph->node_type_names);
    hf_strings_clear(&graph->edge_type_names);
    hf_free(graph->scripts.items);
    hf_free(graph->locations.items);
    hf_map_clear(&graph->declarations);
    hf_map_clear(&graph->generated_names);
    hf_map_clear(&graph->lengths);
    hf_map_clear(&graph->exports);
    hf_free(graph->top_levels.items);
    hf_map_clear(&graph->blocks);
    hf_map_clear(&graph->calls);
    hf_map_clear(&graph->compiled);
    hf_map_clear(&graph->bundles);
    hf_free(graph->bundled_sources.items);
    hf_free(graph->generated_locations.items);
    hf_shelf_clear(&graph->shelf);
    hf_free(graph->trace_functions.items);
    hf_free(graph->traces.items);
    hf_free(graph->samples.items);
    hf_free(graph->scope_tables.scopes.items);
    hf_free(graph->scope_tables.variables.items);
    hf_free(graph->scope_tables.uses.items);
    hf_free(graph);
}

uint32_t hf_follow(const hf_graph *graph, uint32_t node, hf_edge_type type, hf_word name)
{
    if (node == HF_NONE)
        return HF_NONE;
    HF_FOR_EDGES (edge, graph, node)
        if (hf_edge_type_of(graph, edge) == type && graph->word[graph->edge_name[edge]] == name)
            return hf_edge_to(graph, edge);
    return HF_NONE;
}

uint32_t hf_script_of_shared(const hf_graph *graph, uint32_t shared)
{
    uint32_t script = hf_field(graph, shared, HF_WORD_SCRIPT);
    return script != HF_NONE ? script : hf_field(graph, shared, HF_WORD_SCRIPT_OR_DEBUG_INFO);
}

uint32_t hf_node_with_id(const hf_graph *graph, uint64_t id)
{
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (hf_node_id(graph, node) == id)
            return node;
    return HF_NONE;
}

bool hf_is_user_root(const hf_graph *graph, uint32_t root_edge)
{
    uint32_t node = hf_edge_to(graph, root_edge);
    return graph->type[node] != HF_NODE_SYNTHETIC || hf_node_word(graph, node) == HF_WORD_DOM_TREES;
}

bool hf_has_user_root(const hf_graph *graph)
{
    HF_FOR_EDGES (edge, graph, graph->root)
        if (hf_is_user_root(graph, edge))
            return true;
    return false;
}
