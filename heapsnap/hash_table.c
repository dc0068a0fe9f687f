#include "heapsnap/hash_table.h"

static bool slot_number(uint64_t *out, const hf_graph *graph, uint32_t edge)
{
    *out = graph->edge_name[edge];
    return hf_edge_type_of(graph, edge) != HF_EDGE_WEAK &&
           (hf_edge_has_index(graph, edge) || hf_text_to_u64(out, hf_edge_text(graph, edge), 10));
}

/* Unused slots hold undefined, and deleted ones a hole. */
static bool is_vacant(const hf_program *program, uint32_t node)
{
    hf_text name = hf_node_text(program->graph, node);
    return program->roles[node] == HF_ROLE_STORE &&
           (hf_text_is(name, "undefined") || hf_text_contains(name, "hole") ||
            hf_text_contains(name, "Hole"));
}

/*
 * A Map's table has 3 counts, B buckets, and 2B entries of key, value and link, behind a header of
 * 2 words. So its size gives B, for words of either size. Returns the first entry's slot, or 0.
 */
static uint64_t first_entry_slot(uint64_t table_bytes)
{
    for (uint64_t word = 4; word <= 8; word *= 2) {
        uint64_t buckets = (table_bytes / word - 5) / 7;
        if (table_bytes > 5 * word && (buckets * 7 + 5) * word == table_bytes &&
            !(buckets & (buckets - 1)))
            return 3 + buckets;
    }
    return 0;
}

hf_entries hf_read_table(const hf_program *program, uint32_t table, bool is_map)
{
    const hf_graph *graph = program->graph;
    hf_entries entries = {0};
    uint64_t first = is_map ? first_entry_slot(hf_wide_get(&graph->size, table)) : 0;
    uint64_t key_slot = UINT64_MAX - 1;
    HF_FOR_EDGES (edge, graph, table) {
        uint32_t node = hf_edge_to(graph, edge);
        uint64_t slot = 0;
        if (!slot_number(&slot, graph, edge) || slot < first || is_vacant(program, node))
            continue;
        if (first && (slot - first) % 3 == 0) {
            key_slot = slot;
            HF_PUSH(&entries, (hf_entry){node, HF_NONE});
        } else if (entries.count && slot == key_slot + 1) {
            HF_LAST(&entries).value = node;
        } else {
            HF_PUSH(&entries, (hf_entry){HF_NONE, node});
        }
    }
    return entries;
}
