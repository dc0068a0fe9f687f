#include "heapsnap/blame/size_tree.h"

#include <stdlib.h>

static int by_gain(const void *sizes, uint32_t a, uint32_t b)
{
    return HF_ORDER(hf_bytes_gained(sizes, b), hf_bytes_gained(sizes, a));
}

hf_size_tree hf_size_tree_new(const hf_profile *tree, const hf_matrix *bytes,
                              const hf_matrix *objects)
{
    hf_size_tree sizes = {.tree = tree, .count = bytes->width, .bytes = bytes, .objects = objects};
    sizes.children = hf_children_sorted(tree, by_gain, &sizes);
    return sizes;
}

void hf_size_tree_clear(hf_size_tree *sizes)
{
    hf_children_clear(&sizes->children);
    *sizes = (hf_size_tree){0};
}

/* The change as a part of the larger of its two ends. */
static double relative_change(const int64_t *values, size_t count)
{
    int64_t larger = HF_MAX(values[0], values[count - 1]);
    return larger > 0 ? (double)hf_gain(values, count) / (double)larger : 0;
}

bool hf_piles_up(const hf_size_tree *sizes, uint32_t node)
{
    enum { LEEWAY = 5 };
    const int64_t *objects = hf_matrix_row(sizes->objects, node);
    double more_objects = relative_change(objects, sizes->count);
    double more_bytes = relative_change(hf_matrix_row(sizes->bytes, node), sizes->count);
    return HF_MAX(objects[0], objects[sizes->count - 1]) >= 2 && more_bytes != 0 &&
           more_objects / more_bytes * LEEWAY >= 1;
}

bool hf_is_contents(const hf_profile *tree, uint32_t node)
{
    hf_frame frame = hf_profile_node_frame(tree, node);
    return !frame.slot_name.length && frame.slot != HF_SLOT_SYMBOL && frame.kind != HF_KIND_GROUP &&
           hf_profile_node_frame(tree, tree->parent[node]).kind != HF_KIND_GROUP;
}

uint32_t hf_entries_of(const hf_size_tree *sizes, uint32_t node)
{
    uint32_t best = HF_NONE;
    int64_t best_bytes = 0;
    int64_t piled_bytes = 0;
    for (uint32_t at = sizes->children.first[node]; at < sizes->children.first[node + 1]; at++) {
        uint32_t child = sizes->children.nodes[at];
        int64_t bytes = llabs(hf_bytes_gained(sizes, child));
        if (!hf_piles_up(sizes, child) || !hf_is_contents(sizes->tree, child))
            continue;
        piled_bytes += bytes;
        /* A scope that closures share stands beside them, and is no entry itself. */
        bytes = hf_size_tree_frame(sizes, child).type == HF_FRAME_SCOPE ? 1 : bytes + 1;
        if (bytes > best_bytes) {
            best = child;
            best_bytes = bytes;
        }
    }
    return piled_bytes >= llabs(hf_bytes_gained(sizes, node)) / 8 ? best : HF_NONE;
}

hf_indexes hf_entry_frames(const hf_size_tree *sizes, uint32_t entries)
{
    enum { MOST_FRAMES = 200, LEAST_SHARE = 10 };
    hf_indexes frames = {0};
    if (entries == HF_NONE)
        return frames;
    HF_PUSH(&frames, entries);
    int64_t least = llabs(hf_objects_gained(sizes, entries)) / LEAST_SHARE;
    for (size_t i = 0; i < frames.count; i++) {
        const uint32_t *first = sizes->children.first + frames.items[i];
        for (uint32_t at = first[0]; at < first[1] && frames.count < MOST_FRAMES; at++)
            if (llabs(hf_objects_gained(sizes, sizes->children.nodes[at])) > least)
                HF_PUSH(&frames, sizes->children.nodes[at]);
    }
    return frames;
}
