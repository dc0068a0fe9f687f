#include "heapsnap/series/holder_diff.h"

#include "base/sort.h"
#include "heapsnap/blame/blame.h"
#include "heapsnap/leaks/rows.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/owners/nouns.h"

#include <stdlib.h>

static const hf_column columns[] = {
    {"delta_bytes", "Change", HF_COLUMN_BYTES_CHANGE},
    {"old_bytes", "Before", HF_COLUMN_BYTES},
    {"new_bytes", "After", HF_COLUMN_BYTES},
    {"holder", "Holder", HF_COLUMN_TEXT},
    {"path", "Path", HF_COLUMN_TEXT},
};

static int64_t movement(const hf_matrix *bytes, uint32_t node)
{
    return llabs(hf_gain(hf_matrix_row(bytes, node), bytes->width));
}

static int by_movement(const void *bytes, uint32_t a, uint32_t b)
{
    return HF_ORDER(movement(bytes, b), movement(bytes, a));
}

/* Each opened frame is left with its own bytes in `bytes`, so that the rows add up. */
static hf_indexes find_changed(const hf_size_tree *sizes, hf_matrix *bytes)
{
    const hf_profile *tree = sizes->tree;
    hf_bits *openable = hf_find_openable(sizes);
    hf_bits *opened = hf_bits_new(tree->node_count);
    hf_bits_add(opened, HF_ROOT);
    for (uint32_t node = 1; node < tree->node_count; node++) {
        if (!hf_bits_has(opened, tree->parent[node]))
            continue;
        if (hf_bits_has(openable, node))
            hf_bits_add(opened, node);
        hf_matrix_subtract(bytes, tree->parent[node], hf_matrix_row(bytes, node));
    }
    hf_indexes changed = {0};
    for (uint32_t node = 1; node < tree->node_count; node++)
        if (hf_bits_has(opened, tree->parent[node]) && movement(bytes, node))
            HF_PUSH(&changed, node);
    hf_free(opened);
    hf_free(openable);
    return changed;
}

static void add_row(hf_table *table, const hf_size_tree *sizes, uint32_t node, const int64_t *ends)
{
    hf_sink name = {0};
    hf_sink path = {0};
    if (node == HF_ROOT) {
        hf_sink_write(&path, hf_fixed_frame(HF_FRAME_CODE).name);
    } else {
        hf_write_culprit_name(&name, sizes->tree, hf_culprit_at(sizes, node));
        hf_write_holder_path(&path, sizes->tree, node);
    }
    bool has_name = hf_size_tree_frame(sizes, node).kind != HF_KIND_GROUP &&
                    !hf_text_equal(hf_sink_contents(&name), hf_sink_contents(&path));
    hf_table_add(table, (hf_cell[]){hf_cell_integer(ends[1] - ends[0]), hf_cell_integer(ends[0]),
                                    hf_cell_integer(ends[1]),
                                    has_name ? hf_cell_text(hf_sink_contents(&name)) : HF_CELL_NULL,
                                    hf_cell_text(hf_sink_contents(&path))});
    hf_sink_free(&name);
    hf_sink_free(&path);
}

/* The frames of the program's data. What is compiled code is added to `code_bytes`. */
static hf_bits *find_data(int64_t *code_bytes, const hf_history *history)
{
    const hf_profile *tree = history->tree;
    hf_bits *data = hf_bits_new(tree->node_count);
    hf_bits *code = hf_bits_new(tree->node_count);
    hf_bits_add(data, HF_ROOT);
    for (uint32_t node = 1; node < tree->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(tree, node);
        bool is_in_data = hf_bits_has(data, tree->parent[node]);
        if (hf_bits_has(code, tree->parent[node]) || (is_in_data && hf_is_code_frame(frame))) {
            hf_bits_add(code, node);
            hf_add_values(code_bytes, hf_matrix_row(history->bytes, node), history->count);
        } else if (is_in_data && !hf_is_bound_by(hf_known_case_of(frame), HF_BOUND_ALWAYS)) {
            hf_bits_add(data, node);
        }
    }
    hf_free(code);
    return data;
}

hf_table *hf_holder_diff_table(const hf_history *history, size_t limit)
{
    int64_t code_bytes[2] = {0};
    hf_bits *data = find_data(code_bytes, history);
    hf_matrix *data_bytes = hf_bytes_in(history, data);
    hf_size_tree sizes = hf_size_tree_new(history->tree, data_bytes, history->objects);
    hf_matrix *bytes = hf_bytes_in(history, data);
    hf_indexes changed = find_changed(&sizes, bytes);
    hf_matrix_set(bytes, HF_ROOT, code_bytes); /* the root's place stands for the code */
    if (movement(bytes, HF_ROOT))
        HF_PUSH(&changed, HF_ROOT);

    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    table->omitted_count = changed.count - HF_MIN(changed.count, limit);
    hf_sort_top(&changed, limit, by_movement, bytes);
    for (size_t i = 0; i < changed.count; i++)
        add_row(table, &sizes, changed.items[i], hf_matrix_row(bytes, changed.items[i]));
    hf_matrix_free(bytes);
    hf_free(changed.items);
    hf_size_tree_clear(&sizes);
    hf_matrix_free(data_bytes);
    hf_free(data);
    return table;
}
