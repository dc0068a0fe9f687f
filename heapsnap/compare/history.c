#include "heapsnap/compare/history.h"

#include "heapsnap/compare/lineup.h"

static int64_t bytes_of(hf_packed_node node)
{
    return node.bytes;
}

static int64_t objects_of(hf_packed_node node)
{
    return node.object_count;
}

static hf_matrix *tabulate(const hf_history *history, const hf_packed_tree *owners,
                           int64_t (*amount_of)(hf_packed_node node))
{
    uint32_t height = history->tree->node_count;
    hf_matrix_builder builder = hf_matrix_begin(height, history->count);
    int64_t *changes = HF_NEW(int64_t, height);
    for (size_t i = 0; i < history->count; i++) {
        memset(changes, 0, height * sizeof *changes);
        for (uint32_t node = 0; node < owners[i].node_count; node++)
            changes[history->node_of[i][node]] += amount_of(hf_packed_at(&owners[i], node));
        for (uint32_t node = 0; i > 0 && node < owners[i - 1].node_count; node++)
            changes[history->node_of[i - 1][node]] -= amount_of(hf_packed_at(&owners[i - 1], node));
        for (uint32_t node = 0; node < height; node++)
            hf_matrix_add_step(&builder, node, i, changes[node]);
    }
    hf_free(changes);
    return hf_matrix_end(&builder);
}

hf_history hf_history_new(const hf_packed_tree *owners, size_t count, bool same_ids)
{
    hf_lineup lineup =
        hf_line_up_packed(owners, count, same_ids ? HF_LINE_UP_IDS : HF_LINE_UP_WHOLE);
    hf_history history = {.tree = lineup.tree, .count = count, .node_of = lineup.node_of};
    history.bytes = tabulate(&history, owners, bytes_of);
    history.objects = tabulate(&history, owners, objects_of);
    history.byte_totals = hf_history_data_totals(&history, history.bytes);
    history.object_totals = hf_history_data_totals(&history, history.objects);
    return history;
}

void hf_history_clear(hf_history *history)
{
    hf_lineup_clear(&(hf_lineup){history->tree, history->node_of}, history->count);
    hf_matrix_free(history->bytes);
    hf_matrix_free(history->objects);
    hf_matrix_free(history->lengths);
    hf_matrix_free(history->object_totals);
    hf_matrix_free(history->byte_totals);
    hf_matrix_free(history->survival.bytes);
    hf_free(history->survival.aged);
    hf_matrix_free(history->survival.objects);
    hf_matrix_free(history->survival.object_totals);
    hf_matrix_free(history->survival.byte_totals);
    hf_free(history->survival.own_undated);
    hf_free(history->survival.undated);
    hf_free(history->survival.largest_new);
    *history = (hf_history){0};
}

static bool are_few(const int64_t *undated, const hf_matrix *objects, uint32_t node)
{
    return undated && undated[node] * 4 <= hf_matrix_row(objects, node)[objects->width - 1];
}

bool hf_is_frame_dated(const hf_history *history, uint32_t node)
{
    return are_few(history->survival.undated, history->object_totals, node);
}

bool hf_are_entries_dated(const hf_history *history, uint32_t node)
{
    return hf_is_frame_dated(history, node) &&
           are_few(history->survival.own_undated, history->objects, node);
}

static void keep_survivors(hf_matrix *present, const hf_matrix *survivors, uint32_t node,
                           bool is_outermost)
{
    size_t count = present->width;
    const int64_t *lasting = hf_matrix_row(survivors, node);
    /* Only the outermost frame is capped at its present size. What is inside an entry may move to
     * another frame as the entry ages. */
    int64_t estimate = 2 * lasting[count - 2] - lasting[count - 3];
    if (is_outermost)
        estimate = HF_MIN(hf_matrix_row(present, node)[count - 1], estimate);
    hf_matrix_set(present, node, lasting);
    hf_matrix_add_to_cell(present, node, count - 1, estimate - lasting[count - 1]);
}

void hf_history_keep_survivors(hf_history *history, const hf_bits *frames)
{
    for (uint32_t node = 1; node < history->tree->node_count; node++) {
        if (!hf_bits_has(frames, node) ||
            !are_few(history->survival.own_undated, history->objects, node))
            continue;
        bool is_outermost = !hf_bits_has(frames, history->tree->parent[node]);
        keep_survivors(history->bytes, history->survival.bytes, node, is_outermost);
        keep_survivors(history->objects, history->survival.objects, node, is_outermost);
    }
    hf_matrix_free(history->byte_totals);
    hf_matrix_free(history->object_totals);
    history->byte_totals = hf_history_data_totals(history, history->bytes);
    history->object_totals = hf_history_data_totals(history, history->objects);
}

static bool is_code(const hf_profile *tree, uint32_t node)
{
    return hf_is_code_frame(hf_profile_node_frame(tree, node));
}

void hf_history_leave_out(hf_history *history, size_t snapshot, const hf_spare_rooms *rooms)
{
    for (size_t i = 0; i < rooms->count; i++) {
        uint32_t node = history->node_of[snapshot][rooms->items[i].frame];
        hf_matrix_add_to_cell(history->bytes, node, snapshot, -rooms->items[i].bytes);
        for (;; node = history->tree->parent[node]) {
            hf_matrix_add_to_cell(history->byte_totals, node, snapshot, -rooms->items[i].bytes);
            if (node == HF_ROOT || is_code(history->tree, node))
                break;
        }
    }
}

hf_matrix *hf_history_data_totals(const hf_history *history, const hf_matrix *own)
{
    const hf_profile *tree = history->tree;
    hf_matrix *totals = hf_matrix_new(tree->node_count, history->count);
    for (uint32_t node = tree->node_count; node-- > 0;) {
        hf_matrix_add(totals, node, hf_matrix_row(own, node));
        if (node != HF_ROOT && !is_code(tree, node))
            hf_matrix_add(totals, tree->parent[node], hf_matrix_row(totals, node));
    }
    return totals;
}
