#include "heapsnap/compare/emptied.h"

#include "heapsnap/values.h"

enum { FEWEST_SLOTS = 100, WORDS_OF_AN_ARRAY = 4 };

static bool is_nullish(const hf_graph *graph, uint32_t node)
{
    if (graph->type[node] != HF_NODE_HIDDEN && graph->type[node] != HF_NODE_NATIVE)
        return false;
    hf_text spelling = hf_spelling_of(graph, node);
    return hf_text_is(spelling, "null") || hf_text_is(spelling, "undefined");
}

uint32_t hf_count_emptied_slots(const hf_graph *graph, uint32_t node)
{
    uint32_t all = 0;
    uint32_t emptied = 0;
    HF_FOR_EDGES (edge, graph, node) {
        if (hf_edge_type_of(graph, edge) != HF_EDGE_ELEMENT)
            continue;
        all++;
        emptied += is_nullish(graph, hf_edge_to(graph, edge));
    }
    return emptied >= FEWEST_SLOTS && emptied >= all / 2 ? emptied : 0;
}

static uint64_t used_bytes(const hf_graph *graph, uint32_t array)
{
    uint64_t length = 0;
    HF_FOR_EDGES (edge, graph, array)
        if (hf_edge_type_of(graph, edge) == HF_EDGE_ELEMENT)
            length = HF_MAX(length, (uint64_t)graph->edge_name[edge] + 1);
    return length * HF_MIN(hf_wide_get(&graph->size, array) / WORDS_OF_AN_ARRAY, sizeof(uint64_t));
}

hf_spare_rooms hf_find_spare_room(const hf_heap *heap)
{
    const hf_graph *graph = heap->graph;
    hf_spare_rooms found = {0};
    hf_map stores = {0}; /* arrays may share one */
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (graph->first_edge[node + 1] - graph->first_edge[node] < FEWEST_SLOTS ||
            !hf_count_emptied_slots(graph, node))
            continue;
        uint32_t store = hf_field(graph, node, HF_WORD_ELEMENTS);
        uint64_t bytes = store == HF_NONE ? 0 : hf_wide_get(&graph->size, store);
        uint64_t used = used_bytes(graph, node);
        /* Growing never leaves more than half of the room unused. A store that seems emptier may
         * hold numbers, which have no edges. */
        if (used < bytes && bytes < 2 * used && hf_map_add(&stores, store, 1) == 1)
            HF_PUSH(&found, (hf_spare_room){heap->owners.frame_of[store], (int64_t)(bytes - used)});
    }
    hf_map_clear(&stores);
    return found;
}
