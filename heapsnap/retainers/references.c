#include "heapsnap/retainers/references.h"

void hf_references_add(hf_references *references, uint32_t holder, uint32_t referent)
{
    if (!references->holders.count || HF_LAST(&references->holders) != holder)
        HF_PUSH(&references->holders, holder);
    hf_map_put(&references->pairs, hf_pair(holder, referent), 1);
}

static bool is_plumbing(hf_edge_type type)
{
    return type == HF_EDGE_INTERNAL || type == HF_EDGE_HIDDEN || type == HF_EDGE_SHORTCUT;
}

void hf_references_finish(hf_references *references, const hf_program *program, hf_bits *edges)
{
    const hf_graph *graph = program->graph;
    hf_bits *searched = hf_bits_new(graph->node_count);
    hf_indexes pending = {0};
    for (size_t i = 0; i < references->holders.count; i++) {
        uint32_t holder = references->holders.items[i];
        HF_PUSH(&pending, holder);
        while (pending.count) {
            uint32_t node = pending.items[--pending.count];
            HF_FOR_EDGES (edge, graph, node) {
                uint32_t referent = hf_edge_to(graph, edge);
                if (!is_plumbing(hf_edge_type_of(graph, edge)))
                    continue;
                if (hf_map_has(&references->pairs, hf_pair(holder, referent)))
                    hf_bits_add(edges, edge);
                else if (program->roles[referent] == HF_ROLE_STORE &&
                         hf_bits_claim(searched, referent))
                    HF_PUSH(&pending, referent);
            }
        }
    }
    hf_free(pending.items);
    hf_free(searched);
    hf_free(references->holders.items);
    hf_map_clear(&references->pairs);
    *references = (hf_references){0};
}
