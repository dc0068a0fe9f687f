#include "heapsnap/compare/holder_diff.h"

#include "base/sort.h"
#include "heapsnap/leaks/leaks.h"
#include "heapsnap/owners/kinds.h"
#include "heapsnap/owners/labels.h"

#include <stdlib.h>

static const hf_column columns[] = {
    {"delta_bytes", "Change", HF_COLUMN_BYTES_CHANGE},
    {"old_bytes", "Before", HF_COLUMN_BYTES},
    {"new_bytes", "After", HF_COLUMN_BYTES},
    {"path", "Holder", HF_COLUMN_TEXT},
};

/* `bytes` has two values a frame. */
static int64_t movement(const int64_t *bytes, uint32_t node)
{
    return llabs(bytes[2 * (size_t)node + 1] - bytes[2 * (size_t)node]);
}

static int by_movement(const void *bytes, uint32_t a, uint32_t b)
{
    return HF_ORDER(movement(bytes, b), movement(bytes, a));
}

/* An object that is in both snapshots, and whose named fields account for its change, is opened. */
static hf_indexes find_changed(const hf_history *history, int64_t *bytes)
{
    const hf_profile *tree = history->tree;
    int64_t *in_fields = HF_NEW_ZEROED(int64_t, tree->node_count);
    for (uint32_t node = 1; node < tree->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(tree, node);
        if (movement(bytes, node) &&
            (hf_parse_label(frame).name.length || frame.kind == HF_KIND_SCOPE))
            in_fields[tree->parent[node]] += movement(bytes, node);
    }
    hf_indexes changed = {0};
    hf_bits *opened = hf_bits_new(tree->node_count);
    hf_bits_add(opened, HF_ROOT);
    for (uint32_t node = 1; node < tree->node_count; node++) {
        const int64_t *objects = history->objects + 2 * (size_t)node;
        if (!hf_bits_has(opened, tree->parent[node]))
            continue;
        if (hf_profile_node_frame(tree, node).kind == HF_KIND_GROUP ||
            (objects[0] == 1 && objects[1] == 1 && in_fields[node] > movement(bytes, node) / 8 * 7))
            hf_bits_add(opened, node);
        for (size_t side = 0; side < 2; side++) /* which leaves an opened frame its own bytes */
            bytes[2 * (size_t)tree->parent[node] + side] -= bytes[2 * (size_t)node + side];
    }
    for (uint32_t node = 1; node < tree->node_count; node++)
        if (hf_bits_has(opened, tree->parent[node]) && movement(bytes, node))
            HF_PUSH(&changed, node);
    hf_free(opened);
    hf_free(in_fields);
    return changed;
}

hf_table *hf_holder_diff_table(const hf_history *history, size_t limit)
{
    hf_growth growth = hf_find_leaks(history, (hf_leak_options){.floor_bytes = INT64_MAX / 16});
    int64_t *bytes = growth.data_bytes;
    hf_indexes changed = find_changed(history, bytes);
    memcpy(bytes, growth.code_bytes, 2 * sizeof *bytes); /* the root's place stands for the code */
    if (movement(bytes, HF_ROOT))
        HF_PUSH(&changed, HF_ROOT);

    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    table->omitted_count = changed.count - HF_MIN(changed.count, limit);
    hf_sort_top(&changed, limit, by_movement, bytes);
    hf_sink path = {0};
    for (size_t i = 0; i < changed.count; i++) {
        const int64_t *sizes = bytes + 2 * (size_t)changed.items[i];
        hf_write_holder_path(hf_sink_reset(&path), history->tree, changed.items[i]);
        hf_sink_puts(&path, changed.items[i] == HF_ROOT ? HF_CODE_FRAME : "");
        hf_table_add(table,
                     (hf_cell[]){hf_cell_integer(sizes[1] - sizes[0]), hf_cell_integer(sizes[0]),
                                 hf_cell_integer(sizes[1]), hf_cell_text(hf_sink_contents(&path))});
    }
    hf_sink_free(&path);
    hf_free(changed.items);
    hf_growth_clear(&growth);
    return table;
}
