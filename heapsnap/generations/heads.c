#include "heapsnap/generations/heads.h"

#include "heapsnap/generations/survivors.h"

enum { MOST_HEADS = 8 };

/* Whether the edge is a variable or a field that has a function or an instance of a realm's. */
static bool leads_to_code(const hf_graph *graph, const hf_family *family, uint32_t edge)
{
    uint32_t node = hf_edge_to(graph, edge);
    return hf_is_variable_or_field(graph, edge) && family->generation_of[node] != HF_NONE &&
           graph->location[node] != HF_NONE;
}

/* The nearest to a wrapper is a variable of its own scope. */
static bool is_wrappers_own(const hf_program *program, uint32_t from, uint32_t to)
{
    uint32_t closure = program->roles[from] == HF_ROLE_SCOPE ? program->scopes.closure[from] : from;
    const hf_graph *graph = program->graph;
    return closure != HF_NONE && graph->location[closure] != HF_NONE &&
           hf_text_equal(hf_location_path(graph, graph->location[closure]),
                         hf_location_path(graph, graph->location[to]));
}

/* By the kind of what it leads to: one reference from a realm into another, as node and edge. */
static hf_map find_crossings(const hf_program *program, const hf_family *family)
{
    const hf_graph *graph = program->graph;
    hf_map crossings = {0};
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (family->generation_of[node] == HF_NONE)
            continue;
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t to = hf_edge_to(graph, edge);
            if (family->generation_of[to] == family->generation_of[node] ||
                !leads_to_code(graph, family, edge))
                continue;
            uint64_t *known = hf_map_slot(&crossings, hf_kind_of_node(program, to));
            if (*known == HF_MAP_ABSENT ||
                (!is_wrappers_own(program, (uint32_t)(*known >> 32), to) &&
                 is_wrappers_own(program, node, to)))
                *known = hf_pair(node, edge);
        }
    }
    return crossings;
}

bool hf_add_chain_heads(hf_hold_list *out, const hf_program *program, const hf_family *family,
                        uint32_t kept)
{
    const hf_graph *graph = program->graph;
    hf_map crossings = find_crossings(program, family);
    hf_map values = {0}; /* a value that has been copied to several places has one head */
    hf_survivors outside = hf_find_survivors(program, family, (hf_cut){.into_generations = true});
    for (uint32_t step = 0; step < outside.paths.count && values.count < MOST_HEADS; step++) {
        uint32_t node = outside.paths.steps[step].node;
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t value = hf_edge_to(graph, edge);
            uint64_t link = leads_to_code(graph, family, edge)
                                ? hf_map_get(&crossings, hf_kind_of_node(program, value))
                                : HF_MAP_ABSENT;
            if (link == HF_MAP_ABSENT || hf_map_add(&values, value, 1) > 1)
                continue;
            HF_PUSH(out, (hf_hold){HF_HOLD_CHAIN, (uint32_t)(link >> 32), (uint32_t)link,
                                   hf_edge_to(graph, (uint32_t)link), value, kept, node, edge});
        }
    }
    bool has_heads = values.count > 0;
    hf_survivors_clear(&outside);
    hf_map_clear(&values);
    hf_map_clear(&crossings);
    return has_heads;
}
