#include "heapsnap/compare/history.h"

#include "heapsnap/compare/lineup.h"

static void add_weights(hf_history *history, size_t index, const hf_profile *owners)
{
    for (uint32_t node = 0; node < owners->node_count; node++) {
        size_t at = history->node_of[index][node] * history->count + index;
        history->bytes[at] += owners->metrics.items[0].self[node];
        history->objects[at] += owners->notes[node].object_count;
    }
}

hf_history hf_history_new(hf_profile *const *owners, size_t count, bool same_ids)
{
    hf_lineup lineup = hf_line_up(owners, count, same_ids ? HF_LINE_UP_IDS : HF_LINE_UP_WHOLE);
    size_t cell_count = lineup.tree->node_count * count;
    hf_history history = {.tree = lineup.tree,
                          .count = count,
                          .node_of = lineup.node_of,
                          .bytes = HF_NEW_ZEROED(int64_t, cell_count),
                          .objects = HF_NEW_ZEROED(int64_t, cell_count)};
    for (size_t i = 0; i < count; i++)
        add_weights(&history, i, owners[i]);
    history.byte_totals = hf_history_data_totals(&history, history.bytes);
    history.object_totals = hf_history_data_totals(&history, history.objects);
    return history;
}

void hf_history_clear(hf_history *history)
{
    hf_lineup_clear(&(hf_lineup){history->tree, history->node_of}, history->count);
    hf_free(history->bytes);
    hf_free(history->objects);
    hf_free(history->lengths);
    hf_free(history->object_totals);
    hf_free(history->byte_totals);
    hf_free(history->survival.bytes);
    hf_free(history->survival.aged);
    hf_free(history->survival.objects);
    hf_free(history->survival.object_totals);
    hf_free(history->survival.byte_totals);
    hf_free(history->survival.undated);
    hf_free(history->survival.largest_new);
    *history = (hf_history){0};
}

bool hf_is_frame_dated(const hf_history *history, uint32_t node)
{
    return history->survival.objects &&
           history->survival.undated[node] * 4 <=
               hf_history_row(history, history->object_totals, node)[history->count - 1];
}

static void keep_survivors(int64_t *present, const int64_t *lasting, size_t count,
                           bool is_outermost)
{
    /* Only the outermost frame is capped at its present size. What is inside an entry may move to
     * another frame as the entry ages. */
    int64_t estimate = 2 * lasting[count - 2] - lasting[count - 3];
    memcpy(present, lasting, (count - 1) * sizeof *present);
    present[count - 1] = is_outermost ? HF_MIN(present[count - 1], estimate) : estimate;
}

void hf_history_keep_survivors(hf_history *history, const hf_bits *frames)
{
    size_t count = history->count;
    for (uint32_t node = 1; node < history->tree->node_count; node++) {
        if (!hf_bits_has(frames, node))
            continue;
        size_t at = node * count;
        bool is_outermost = !hf_bits_has(frames, history->tree->parent[node]);
        keep_survivors(history->bytes + at, history->survival.bytes + at, count, is_outermost);
        keep_survivors(history->objects + at, history->survival.objects + at, count, is_outermost);
    }
    hf_free(history->byte_totals);
    hf_free(history->object_totals);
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
        history->bytes[node * history->count + snapshot] -= rooms->items[i].bytes;
        for (;; node = history->tree->parent[node]) {
            history->byte_totals[node * history->count + snapshot] -= rooms->items[i].bytes;
            if (node == HF_ROOT || is_code(history->tree, node))
                break;
        }
    }
}

int64_t *hf_history_data_totals(const hf_history *history, const int64_t *own)
{
    const hf_profile *tree = history->tree;
    size_t count = history->count;
    int64_t *totals = HF_NEW(int64_t, tree->node_count * count);
    memcpy(totals, own, tree->node_count * count * sizeof *totals);
    for (uint32_t node = tree->node_count; node-- > 1;) {
        if (is_code(tree, node))
            continue;
        for (size_t i = 0; i < count; i++)
            totals[tree->parent[node] * count + i] += totals[node * count + i];
    }
    return totals;
}
