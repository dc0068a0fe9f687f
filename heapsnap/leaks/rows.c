#include "heapsnap/leaks/rows.h"

static hf_amounts amounts_of(uint32_t node, const hf_matrix *present, const hf_matrix *lasting,
                             bool is_dated)
{
    return (hf_amounts){hf_matrix_row(present, node),
                        is_dated ? hf_matrix_row(lasting, node) : NULL};
}

hf_evidence_row hf_row_of_frame(const hf_history *history, uint32_t node)
{
    const hf_survival *survival = &history->survival;
    hf_frame_kind kind = hf_profile_node_frame(history->tree, node).kind;
    bool is_dated = hf_is_frame_dated(history, node);
    return (hf_evidence_row){
        .count = history->count,
        .bytes = amounts_of(node, history->byte_totals, survival->byte_totals, is_dated),
        .objects = amounts_of(node, history->object_totals, survival->object_totals, is_dated),
        .entries = amounts_of(node, history->objects, survival->objects,
                              hf_are_entries_dated(history, node)),
        .undated_objects = survival->undated ? survival->undated[node] : 0,
        .largest_new_bytes = survival->largest_new ? survival->largest_new[node] : 0,
        .aged_entries = survival->aged ? survival->aged[node] : -1,
        .is_container = kind == HF_KIND_COLLECTION,
        .is_vague = kind == HF_KIND_GROUP || kind == HF_KIND_ENGINE,
    };
}

hf_matrix *hf_bytes_in(const hf_history *history, const hf_bits *frames)
{
    hf_matrix *totals = hf_matrix_new(history->tree->node_count, history->count);
    for (uint32_t node = history->tree->node_count; node-- > 1;) {
        if (hf_bits_has(frames, node))
            hf_matrix_add(totals, node, hf_matrix_row(history->bytes, node));
        hf_matrix_add(totals, history->tree->parent[node], hf_matrix_row(totals, node));
    }
    return totals;
}
