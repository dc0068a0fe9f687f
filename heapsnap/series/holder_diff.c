#include "heapsnap/series/holder_diff.h"

#include "base/sort.h"
#include "heapsnap/leaks/leaks.h"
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

/* `bytes` has two values a frame. */
static int64_t movement(const int64_t *bytes, uint32_t node)
{
    return llabs(bytes[2 * (size_t)node + 1] - bytes[2 * (size_t)node]);
}

static int by_movement(const void *bytes, uint32_t a, uint32_t b)
{
    return HF_ORDER(movement(bytes, b), movement(bytes, a));
}

/* Each opened frame is left with its own bytes in `bytes`, so that the rows add up. */
static hf_indexes find_changed(const hf_ledger *ledger, int64_t *bytes)
{
    const hf_profile *tree = ledger->tree;
    hf_bits *openable = hf_find_openable(ledger);
    hf_bits *opened = hf_bits_new(tree->node_count);
    hf_bits_add(opened, HF_ROOT);
    for (uint32_t node = 1; node < tree->node_count; node++) {
        if (!hf_bits_has(opened, tree->parent[node]))
            continue;
        if (hf_bits_has(openable, node))
            hf_bits_add(opened, node);
        for (size_t side = 0; side < 2; side++)
            bytes[2 * (size_t)tree->parent[node] + side] -= bytes[2 * (size_t)node + side];
    }
    hf_indexes changed = {0};
    for (uint32_t node = 1; node < tree->node_count; node++)
        if (hf_bits_has(opened, tree->parent[node]) && movement(bytes, node))
            HF_PUSH(&changed, node);
    hf_free(opened);
    hf_free(openable);
    return changed;
}

static void add_row(hf_table *table, const hf_ledger *ledger, uint32_t node, const int64_t *sizes)
{
    hf_sink name = {0};
    hf_sink path = {0};
    if (node == HF_ROOT) {
        hf_sink_write(&path, hf_fixed_frame(HF_FRAME_CODE).name);
    } else {
        hf_write_culprit_name(&name, ledger->tree, hf_culprit_at(ledger, node));
        hf_write_holder_path(&path, ledger->tree, node);
    }
    bool has_name = hf_ledger_frame(ledger, node).kind != HF_KIND_GROUP &&
                    !hf_text_equal(hf_sink_contents(&name), hf_sink_contents(&path));
    hf_table_add(table, (hf_cell[]){hf_cell_integer(sizes[1] - sizes[0]), hf_cell_integer(sizes[0]),
                                    hf_cell_integer(sizes[1]),
                                    has_name ? hf_cell_text(hf_sink_contents(&name)) : HF_CELL_NULL,
                                    hf_cell_text(hf_sink_contents(&path))});
    hf_sink_free(&name);
    hf_sink_free(&path);
}

hf_table *hf_holder_diff_table(const hf_history *history, size_t limit)
{
    hf_growth growth = hf_find_leaks(history, (hf_leak_options){.floor_bytes = INT64_MAX / 16});
    size_t cell_count = 2 * (size_t)history->tree->node_count;
    int64_t *bytes =
        memcpy(HF_NEW(int64_t, cell_count), growth.data_bytes, cell_count * sizeof *bytes);
    hf_indexes changed = find_changed(&growth.ledger, bytes);
    memcpy(bytes, growth.code_bytes, 2 * sizeof *bytes); /* the root's place stands for the code */
    if (movement(bytes, HF_ROOT))
        HF_PUSH(&changed, HF_ROOT);

    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    table->omitted_count = changed.count - HF_MIN(changed.count, limit);
    hf_sort_top(&changed, limit, by_movement, bytes);
    for (size_t i = 0; i < changed.count; i++)
        add_row(table, &growth.ledger, changed.items[i], bytes + 2 * (size_t)changed.items[i]);
    hf_free(bytes);
    hf_free(changed.items);
    hf_growth_clear(&growth);
    return table;
}
