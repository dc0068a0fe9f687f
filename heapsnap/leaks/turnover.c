#include "heapsnap/leaks/turnover.h"

#include "heapsnap/leaks/rows.h"
#include "heapsnap/verdict/shape.h"

static bool is_entry(hf_frame frame)
{
    return frame.slot == HF_SLOT_ELEMENT || frame.slot == HF_SLOT_KEY;
}

static bool is_ever_many(const hf_evidence_row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (row->entries.present[i] > 1)
            return true;
    return false;
}

static void add_descendants(hf_bits *frames, const hf_profile *tree)
{
    for (uint32_t node = 1; node < tree->node_count; node++)
        if (hf_bits_has(frames, tree->parent[node]))
            hf_bits_add(frames, node);
}

hf_bits *hf_find_turnover(const hf_history *history, const hf_policy *policy)
{
    const hf_profile *tree = history->tree;
    hf_bits *found = hf_bits_new(tree->node_count);
    if (!history->survival.objects)
        return found;
    hf_bits *containers = hf_bits_new(tree->node_count);
    int64_t *accumulated = HF_NEW_ZEROED(int64_t, tree->node_count);
    int64_t *in_connections = HF_NEW_ZEROED(int64_t, tree->node_count);
    for (uint32_t node = tree->node_count; node-- > 1;) {
        hf_frame frame = hf_profile_node_frame(tree, node);
        hf_evidence_row row = hf_row_of_frame(history, node);
        row.known = hf_known_case_of(frame);
        if (hf_is_bound_by(row.known, HF_BOUND_LOAD)) {
            const int64_t *lasting = hf_matrix_row(history->survival.byte_totals, node);
            in_connections[node] = lasting[row.count - 2] - lasting[0];
            accumulated[node] = 0;
        } else if (hf_accumulates(&row, policy)) {
            accumulated[node] = HF_MAX(hf_gain(row.bytes.present, row.count), 0);
        }
        in_connections[tree->parent[node]] += in_connections[node];
        row.connection_bytes = in_connections[node];
        accumulated[tree->parent[node]] += accumulated[node];
        row.accumulated_bytes = accumulated[node];
        row.is_container |= hf_bits_has(containers, node) || is_ever_many(&row);
        if (!hf_turns_over(&row, policy))
            continue;
        hf_bits_add(found, node);
        if (is_entry(frame))
            hf_bits_add(containers, tree->parent[node]);
    }
    add_descendants(found, tree);
    hf_free(in_connections);
    hf_free(accumulated);
    hf_free(containers);
    return found;
}

hf_bits *hf_find_residue(const hf_history *history, const hf_policy *policy)
{
    const hf_profile *tree = history->tree;
    hf_indexes outermost = {0};
    hf_bits *found = hf_bits_new(tree->node_count);
    for (uint32_t node = 1; history->survival.aged && node < tree->node_count; node++) {
        if (!hf_bits_has(found, tree->parent[node])) {
            hf_evidence_row row = hf_row_of_frame(history, node);
            if (!hf_leaves_residue(&row, policy))
                continue;
            HF_PUSH(&outermost, node);
        }
        hf_bits_add(found, node);
    }
    for (size_t i = 0; i < outermost.count; i++)
        if (is_entry(hf_profile_node_frame(tree, outermost.items[i])))
            hf_bits_add(found, tree->parent[outermost.items[i]]);
    if (!outermost.count) {
        hf_free(found);
        found = NULL;
    }
    hf_free(outermost.items);
    return found;
}
