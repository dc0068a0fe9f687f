#include "heapsnap/owners/lists.h"

/* A link has a few fields. Looking through a larger object at each step could take too long. */
enum { MOST_FIELDS = 64 };

static bool is_property(const hf_graph *graph, uint32_t edge)
{
    return hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY;
}

static uint32_t end_of_fields(const hf_graph *graph, uint32_t node)
{
    return HF_MIN(graph->first_edge[node + 1], graph->first_edge[node] + MOST_FIELDS);
}

static uint32_t next_link(const hf_graph *graph, uint32_t link, uint32_t name)
{
    for (uint32_t edge = graph->first_edge[link]; edge < end_of_fields(graph, link); edge++)
        if (is_property(graph, edge) && graph->edge_name[edge] == name)
            return hf_edge_to(graph, edge);
    return HF_NONE;
}

static bool refers_to(const hf_graph *graph, uint32_t link, uint32_t other)
{
    for (uint32_t edge = graph->first_edge[link]; edge < end_of_fields(graph, link); edge++)
        if (is_property(graph, edge) && hf_edge_to(graph, edge) == other)
            return true;
    return false;
}

uint32_t hf_frame_along_list(hf_list_walker *walker, uint32_t edge)
{
    const hf_graph *graph = walker->graph;
    if (!is_property(graph, edge))
        return HF_NONE;
    for (uint32_t link = hf_edge_to(graph, edge); walker->steps_left > 0; walker->steps_left--) {
        uint32_t next = next_link(graph, link, graph->edge_name[edge]);
        if (next == HF_NONE || next == link || !refers_to(graph, next, link))
            return HF_NONE;
        if (walker->frame_of[next] != HF_NONE)
            return walker->frame_of[next];
        link = next;
    }
    return HF_NONE;
}
