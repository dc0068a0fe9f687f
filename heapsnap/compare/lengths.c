#include "heapsnap/compare/lengths.h"

/* What an entry takes at least, in slots: a hash table has a link or details beside key and value.
 */
enum { SLOT_BYTES = 8, ARRAY_SLOTS = 1, SET_SLOTS = 2, MAP_SLOTS = 3 };

static int64_t size_of(const hf_graph *graph, uint32_t node)
{
    return node == HF_NONE ? 0 : (int64_t)hf_wide_get(&graph->size, node);
}

static int64_t count_edges(const hf_graph *graph, uint32_t node)
{
    return graph->first_edge[node + 1] - graph->first_edge[node];
}

static int64_t slots_per_entry(const hf_graph *graph, uint32_t node)
{
    if (hf_node_word(graph, node) == HF_WORD_ARRAY)
        return ARRAY_SLOTS;
    return hf_text_is(hf_node_text(graph, node), "Set") ? SET_SLOTS : MAP_SLOTS;
}

hf_lengths hf_find_lengths(const hf_heap *heap)
{
    const hf_graph *graph = heap->graph;
    hf_lengths found = {0};
    for (uint32_t node = 0; graph->lengths.count && node < graph->node_count; node++) {
        uint32_t length =
            graph->type[node] == HF_NODE_OBJECT ? hf_map_index(&graph->lengths, node) : HF_NONE;
        if (length == HF_NONE)
            continue;
        uint32_t store = hf_field(graph, node, HF_WORD_TABLE);
        store = store == HF_NONE ? hf_field(graph, node, HF_WORD_ELEMENTS) : store;
        uint32_t frame = heap->owners.frame_of[node];
        /* Entries that are objects have edges, and are counted by those. */
        if (store == HF_NONE || heap->owners.frame_of[store] != frame ||
            2 * HF_MAX(count_edges(graph, node), count_edges(graph, store)) > length)
            continue;
        int64_t used_bytes = length * slots_per_entry(graph, node) * SLOT_BYTES;
        HF_PUSH(&found, (hf_length){frame, length, HF_MAX(size_of(graph, store) - used_bytes, 0)});
    }
    return found;
}

static bool has_zero(const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!values[i])
            return true;
    return false;
}

void hf_history_add_lengths(hf_history *history, const hf_lengths *lengths)
{
    size_t count = history->count;
    if (!lengths[count - 1].count)
        return;
    hf_matrix *matrix = history->lengths = hf_matrix_new(history->tree->node_count, count);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < lengths[i].count; j++)
            hf_matrix_add_to_cell(matrix, history->node_of[i][lengths[i].items[j].frame], i,
                                  lengths[i].items[j].length);
    for (uint32_t node = 0; node < history->tree->node_count; node++)
        if (has_zero(hf_matrix_row(matrix, node), count))
            hf_matrix_subtract(matrix, node, hf_matrix_row(matrix, node));
    for (size_t i = 0; i < count; i++) {
        hf_spare_rooms rooms = {0};
        for (size_t j = 0; j < lengths[i].count; j++) {
            hf_length one = lengths[i].items[j];
            if (hf_has_lengths(history, history->node_of[i][one.frame]))
                HF_PUSH(&rooms, (hf_spare_room){one.frame, one.spare_bytes});
        }
        hf_history_leave_out(history, i, &rooms);
        hf_free(rooms.items);
    }
}
