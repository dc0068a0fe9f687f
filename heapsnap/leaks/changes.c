#include "heapsnap/leaks/changes.h"

#include "heapsnap/blame/blame.h"
#include "heapsnap/leaks/rows.h"
#include "heapsnap/verdict/shape.h"

/* Per frame: its swing in size, or the bytes in it that are new. */
static int64_t *measure_movement(const hf_history *history, const hf_bits *frames,
                                 const hf_matrix *bytes)
{
    size_t count = history->count;
    int64_t *movement = HF_NEW_ZEROED(int64_t, history->tree->node_count);
    const hf_matrix *lasting = history->survival.bytes;
    for (uint32_t node = history->tree->node_count; node-- > 1;) {
        if (lasting && hf_bits_has(frames, node))
            movement[node] += HF_MAX(hf_matrix_row(history->bytes, node)[count - 1] -
                                         hf_matrix_row(lasting, node)[count - 2],
                                     0);
        movement[history->tree->parent[node]] += movement[node];
        movement[node] = HF_MAX(movement[node], hf_swing(hf_matrix_row(bytes, node), count));
    }
    return movement;
}

/*
 * The frames that are reported by their parts and not as a whole: groups, and each object of the
 * app's whose change is mostly in its named fields.
 */
static hf_bits *find_openable(const hf_history *history, const int64_t *movement, int64_t least)
{
    const hf_profile *tree = history->tree;
    hf_bits *opened = hf_bits_new(tree->node_count);
    int64_t *in_fields = HF_NEW_ZEROED(int64_t, tree->node_count);
    for (uint32_t node = 1; node < tree->node_count; node++)
        if (movement[node] >= least && hf_frame_is_named(hf_profile_node_frame(tree, node)))
            in_fields[tree->parent[node]] += movement[node];
    hf_bits_add(opened, HF_ROOT);
    for (uint32_t node = 1; node < tree->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(tree, node);
        bool is_single = hf_matrix_row(history->objects, node)[history->count - 1] == 1;
        if (hf_bits_has(opened, tree->parent[node]) &&
            (frame.kind == HF_KIND_GROUP || (is_single && !hf_is_in_library(frame) &&
                                             hf_is_nearly_all(in_fields[node], movement[node]))))
            hf_bits_add(opened, node);
    }
    hf_free(in_fields);
    return opened;
}

hf_indexes hf_find_changes(const hf_history *history, const hf_bits *frames, int64_t floor_bytes)
{
    const hf_profile *tree = history->tree;
    size_t count = history->count;
    int64_t least = HF_MAX(floor_bytes, 1);
    hf_matrix *bytes = hf_bytes_in(history, frames);
    int64_t *movement = measure_movement(history, frames, bytes);
    hf_bits *opened = find_openable(history, movement, least);
    hf_indexes found = {0};
    for (uint32_t node = tree->node_count; node-- > 1;) {
        bool is_whole = !hf_bits_has(opened, node);
        if (!hf_bits_has(opened, tree->parent[node]) ||
            (is_whole ? movement[node] : hf_swing(hf_matrix_row(bytes, node), count)) < least)
            continue;
        HF_PUSH(&found, node);
        for (uint32_t above = tree->parent[node]; above != HF_ROOT; above = tree->parent[above])
            hf_matrix_subtract(bytes, above, hf_matrix_row(bytes, node));
    }
    hf_free(opened);
    hf_free(movement);
    hf_matrix_free(bytes);
    return found;
}
