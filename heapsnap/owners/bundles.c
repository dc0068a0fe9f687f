#include "heapsnap/owners/bundles.h"

uint32_t hf_scope_key(const hf_graph *graph, uint32_t scope)
{
    uint32_t info = hf_field(graph, scope, HF_WORD_SCOPE_INFO);
    return info == HF_NONE ? scope : info;
}

uint32_t hf_declaration_location(const hf_graph *graph, uint32_t scope, uint32_t name)
{
    return hf_map_index(&graph->declarations, hf_pair(hf_scope_key(graph, scope), name));
}

uint64_t hf_export_key(hf_text path, hf_text name)
{
    return (hf_mix(hf_text_hash(path)) ^ hf_text_hash(name)) >> 1;
}

uint32_t hf_find_variable_files(hf_map *by_edge, const hf_files *files, const hf_graph *graph,
                                uint32_t scope)
{
    uint32_t key = hf_scope_key(graph, scope);
    uint32_t common = HF_NONE;
    bool are_several = false;
    HF_FOR_EDGES (edge, graph, scope) {
        uint32_t location =
            hf_edge_type_of(graph, edge) == HF_EDGE_VARIABLE
                ? hf_map_index(&graph->declarations, hf_pair(key, graph->edge_name[edge]))
                : HF_NONE;
        uint32_t file =
            location == HF_NONE ? HF_NONE : hf_file_at(files, hf_location_path(graph, location));
        if (file == HF_NONE)
            continue;
        hf_map_put(by_edge, edge, file);
        are_several |= common != HF_NONE && file != common;
        common = file;
    }
    return are_several ? HF_NONE : common;
}
