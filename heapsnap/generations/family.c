#include "heapsnap/generations/family.h"

void hf_family_clear(hf_family *family)
{
    hf_free(family->generation_of);
    hf_free(family->marks.items);
    *family = (hf_family){0};
}

uint64_t hf_kind_of_node(const hf_program *program, uint32_t node)
{
    const hf_graph *graph = program->graph;
    if (program->roles[node] == HF_ROLE_SCOPE || program->roles[node] == HF_ROLE_REALM)
        return program->roles[node]; /* their names may have a number */
    uint32_t location = graph->location[node];
    uint32_t line = location == HF_NONE ? 0 : graph->locations.items[location].line;
    return (hf_mix(hf_pair(graph->name[node], line)) + graph->type[node]) >> 1;
}
