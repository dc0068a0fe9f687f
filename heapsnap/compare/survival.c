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

/* Counts each object in every snapshot from the first that had it. */
static void count_arrivals(hf_history *history, const hf_heap *newest, const uint64_t *last_ids)
{
    hf_survival *out = &history->survival;
    const hf_graph *graph = newest->graph;
    size_t count = history->count;
    hf_matrix_builder objects = hf_matrix_begin(history->tree->node_count, count);
    hf_matrix_builder bytes = hf_matrix_begin(history->tree->node_count, count);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t frame = history->node_of[count - 1][newest->owners.frame_of[node]];
        bool is_named = hf_bits_has(newest->owners.named, node);
        int64_t size = (int64_t)hf_wide_get(&graph->size, node);
        if (!hf_id_is_lasting(hf_node_id(graph, node))) {
            out->own_undated[frame] += is_named;
            continue;
        }
        size_t first = first_with(last_ids, count, hf_node_id(graph, node));
        hf_matrix_add_step(&objects, frame, first, is_named);
        hf_matrix_add_step(&bytes, frame, first, size);
        if (first == count - 1 && graph->type[node] != HF_NODE_STORAGE)
            out->largest_new[frame] = HF_MAX(out->largest_new[frame], size);
    }
    out->objects = hf_matrix_end(&objects);
    out->bytes = hf_matrix_end(&bytes);
}

hf_aged hf_count_aged(const hf_heap *heap, uint64_t last_id)
{
    size_t frames = heap->owners.profile->node_count;
    hf_aged aged = {last_id, {HF_NEW_ZEROED(uint32_t, frames), frames, frames}};
    for (uint32_t node = 0; node < heap->graph->node_count; node++) {
        uint64_t id = hf_node_id(heap->graph, node);
        if (id <= last_id && hf_id_is_lasting(id) && hf_bits_has(heap->owners.named, node))
            aged.counts.items[heap->owners.frame_of[node]]++;
    }
    return aged;
}

void hf_history_add_survival(hf_history *history, const hf_heap *newest, const uint64_t *last_ids,
                             const hf_aged *aged)
{
    const hf_profile *tree = history->tree;
    size_t count = history->count;
    hf_survival *out = &history->survival;
    *out = (hf_survival){.own_undated = HF_NEW_ZEROED(int64_t, tree->node_count),
                         .undated = HF_NEW_ZEROED(int64_t, tree->node_count),
                         .largest_new = HF_NEW_ZEROED(int64_t, tree->node_count),
                         .previous_last_id = last_ids[count - 2]};
    count_arrivals(history, newest, last_ids);
    for (uint32_t node = tree->node_count; node-- > 0;) {
        uint32_t parent = tree->parent[node];
        out->undated[node] += out->own_undated[node];
        out->undated[parent] += node == HF_ROOT ? 0 : out->undated[node];
        out->largest_new[parent] = HF_MAX(out->largest_new[parent], out->largest_new[node]);
    }
    out->object_totals = hf_history_data_totals(history, out->objects);
    out->byte_totals = hf_history_data_totals(history, out->bytes);
    if (aged->counts.count)
        out->aged = HF_NEW_ZEROED(int64_t, tree->node_count);
    for (size_t frame = 0; frame < aged->counts.count; frame++)
        out->aged[history->node_of[count - 2][frame]] += aged->counts.items[frame];
}
