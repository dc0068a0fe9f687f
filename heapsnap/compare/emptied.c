#include "heapsnap/compare/emptied.h"

#include "heapsnap/hash_table.h"
#include "heapsnap/pairs.h"
#include "heapsnap/values.h"

enum { FEWEST_SLOTS = 100, WORDS_OF_A_COLLECTION = 4, WORDS_BEFORE_WEAK_ENTRIES = 5 };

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

/* A browser has words of 4 bytes, and Node of 8. */
static uint64_t word_bytes(const hf_graph *graph, uint32_t collection)
{
    return HF_MIN(hf_wide_get(&graph->size, collection) / WORDS_OF_A_COLLECTION, sizeof(uint64_t));
}

/* What the array's store has past its last slot. */
static uint64_t spare_in_array(const hf_graph *graph, uint32_t array, uint32_t store)
{
    uint64_t bytes = hf_wide_get(&graph->size, store);
    uint64_t length = 0;
    HF_FOR_EDGES (edge, graph, array)
        if (hf_edge_type_of(graph, edge) == HF_EDGE_ELEMENT)
            length = HF_MAX(length, (uint64_t)graph->edge_name[edge] + 1);
    uint64_t used = length * word_bytes(graph, array);
    /* Growing never leaves more than half of the room unused. A store that seems emptier may hold
     * numbers, which have no edges. */
    return used < bytes && bytes < 2 * used ? bytes - used : 0;
}

/* What the table has beyond one that never had more entries than now. */
static uint64_t spare_in_weak_table(const hf_graph *graph, uint32_t collection, uint32_t table)
{
    uint64_t bytes = hf_wide_get(&graph->size, table);
    hf_weak_pairs pairs = hf_list_weak_pairs(graph, table);
    uint64_t words = WORDS_BEFORE_WEAK_ENTRIES + 2 * hf_weak_table_slots(pairs.count);
    hf_free(pairs.items);
    return bytes - HF_MIN(bytes, words * word_bytes(graph, collection));
}

static bool is_weak_collection(const hf_graph *graph, uint32_t node)
{
    return graph->type[node] == HF_NODE_OBJECT && (hf_node_word(graph, node) == HF_WORD_WEAK_MAP ||
                                                   hf_node_word(graph, node) == HF_WORD_WEAK_SET);
}

hf_spare_rooms hf_find_spare_room(const hf_heap *heap)
{
    const hf_graph *graph = heap->graph;
    hf_spare_rooms found = {0};
    hf_map stores = {0}; /* arrays may share one */
    for (uint32_t node = 0; node < graph->node_count; node++) {
        bool is_weak = is_weak_collection(graph, node);
        if (!is_weak && (graph->first_edge[node + 1] - graph->first_edge[node] < FEWEST_SLOTS ||
                         !hf_count_emptied_slots(graph, node)))
            continue;
        uint32_t store = hf_field(graph, node, is_weak ? HF_WORD_TABLE : HF_WORD_ELEMENTS);
        if (store == HF_NONE)
            continue;
        uint64_t bytes =
            is_weak ? spare_in_weak_table(graph, node, store) : spare_in_array(graph, node, store);
        if (bytes && hf_map_add(&stores, store, 1) == 1)
            HF_PUSH(&found, (hf_spare_room){heap->owners.frame_of[store], (int64_t)bytes});
    }
    hf_map_clear(&stores);
    return found;
}
