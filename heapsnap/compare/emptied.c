#include "heapsnap/compare/emptied.h"

#include "heapsnap/hash_table.h"
#include "heapsnap/pairs.h"
#include "heapsnap/values.h"

enum { FEWEST_SLOTS = 100, WORDS_OF_AN_ARRAY = 4, WORDS_BEFORE_WEAK_ENTRIES = 5 };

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

static void add_arrays(hf_spare_rooms *found, const hf_heap *heap)
{
    const hf_graph *graph = heap->graph;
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
            HF_PUSH(found, (hf_spare_room){heap->owners.frame_of[store], (int64_t)(bytes - used)});
    }
    hf_map_clear(&stores);
}

static uint64_t weak_table_words(uint64_t slots)
{
    return WORDS_BEFORE_WEAK_ENTRIES + 2 * slots;
}

/* 8 in Node and 4 in a browser, or 0 if no large weak table has this size. */
static uint64_t word_of_weak_table(uint64_t bytes)
{
    for (uint64_t word = 4; word <= 8 && bytes > word * weak_table_words(FEWEST_SLOTS); word *= 2) {
        uint64_t slots = (bytes / word - WORDS_BEFORE_WEAK_ENTRIES) / 2;
        if (weak_table_words(slots) * word == bytes && !(slots & (slots - 1)))
            return word;
    }
    return 0;
}

/* What each has beyond a table that never had more entries than now. */
static void add_weak_tables(hf_spare_rooms *found, const hf_heap *heap)
{
    const hf_graph *graph = heap->graph;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint64_t bytes = hf_wide_get(&graph->size, node);
        uint64_t word = word_of_weak_table(bytes);
        if (!word || !hf_is_weak_table(graph, node))
            continue;
        hf_weak_pairs pairs = hf_list_weak_pairs(graph, node);
        uint64_t used = word * weak_table_words(hf_weak_table_slots(pairs.count));
        if (used < bytes)
            HF_PUSH(found, (hf_spare_room){heap->owners.frame_of[node], (int64_t)(bytes - used)});
        hf_free(pairs.items);
    }
}

hf_spare_rooms hf_find_spare_room(const hf_heap *heap)
{
    hf_spare_rooms found = {0};
    add_arrays(&found, heap);
    add_weak_tables(&found, heap);
    return found;
}
