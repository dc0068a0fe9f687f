#include "heapsnap/compare/survival.h"

#include "heapsnap/compare/identity.h"

/* The first snapshot that had the object. */
static size_t first_with(const uint64_t *last_ids, size_t count, uint64_t id)
{
    size_t low = 0;
    for (size_t high = count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (id <= last_ids[middle])
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Counts each object at the snapshot that first had it. */
static void count_arrivals(hf_history *history, int64_t *bytes, const hf_heap *newest,
                           const uint64_t *last_ids)
{
    hf_survival *out = &history->survival;
    const hf_graph *graph = newest->graph;
    size_t count = history->count;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t frame = history->node_of[count - 1][newest->owners.frame_of[node]];
        bool is_named = hf_bits_has(newest->owners.named, node);
        int64_t size = (int64_t)hf_wide_get(&graph->size, node);
        if (!hf_id_is_lasting(hf_node_id(graph, node))) {
            out->undated[frame] += is_named;
            continue;
        }
        size_t first = first_with(last_ids, count, hf_node_id(graph, node));
        out->objects[frame * count + first] += is_named;
        bytes[frame * count + first] += size;
        if (first == count - 1 && graph->type[node] != HF_NODE_STORAGE)
            out->largest_new[frame] = HF_MAX(out->largest_new[frame], size);
    }
}

void hf_history_add_survival(hf_history *history, const hf_heap *newest, const uint64_t *last_ids)
{
    const hf_profile *tree = history->tree;
    size_t count = history->count;
    hf_survival *out = &history->survival;
    *out = (hf_survival){.objects = HF_NEW_ZEROED(int64_t, tree->node_count * count),
                         .undated = HF_NEW_ZEROED(int64_t, tree->node_count),
                         .largest_new = HF_NEW_ZEROED(int64_t, tree->node_count)};
    int64_t *bytes = HF_NEW_ZEROED(int64_t, tree->node_count * count);
    count_arrivals(history, bytes, newest, last_ids);
    for (uint32_t node = tree->node_count; node-- > 0;) {
        for (size_t at = node * count + 1; at < (node + 1) * count; at++) {
            out->objects[at] += out->objects[at - 1];
            bytes[at] += bytes[at - 1];
        }
        uint32_t parent = tree->parent[node];
        out->undated[parent] += node == HF_ROOT ? 0 : out->undated[node];
        out->largest_new[parent] = HF_MAX(out->largest_new[parent], out->largest_new[node]);
    }
    out->object_totals = hf_history_data_totals(history, out->objects);
    out->byte_totals = hf_history_data_totals(history, bytes);
    hf_free(bytes);
}
