#include "heapsnap/tracing/ages.h"

static hf_age age_by_id(const hf_traced_series *series, uint32_t node)
{
    uint64_t id = hf_node_id(series->newest->graph, node);
    if (id > series->last_ids[series->history->count - 2])
        return HF_AGE_NEWEST;
    return id > series->last_ids[0] ? HF_AGE_MIDDLE : HF_AGE_OLD;
}

/*
 * V8 renumbers its objects when a debugger disconnects. The entries of a leak are then known by
 * their frame, which has more objects than it had, and a table that was replaced by its bytes.
 */
static hf_age age_by_growth(const hf_traced_series *series, uint32_t node)
{
    const hf_history *history = series->history;
    size_t last = history->count - 1;
    uint32_t frame = history->node_of[last][series->newest->owners.frame_of[node]];
    bool is_store = series->newest->program->roles[node] == HF_ROLE_STORE;
    const int64_t *row = hf_matrix_row(is_store ? history->bytes : history->objects, frame);
    return row[last] > row[0] ? HF_AGE_NEWEST : HF_AGE_OLD;
}

uint8_t *hf_find_ages(const hf_traced_series *series)
{
    uint32_t count = series->newest->graph->node_count;
    uint8_t *ages = HF_NEW(uint8_t, count);
    for (uint32_t node = 0; node < count; node++)
        ages[node] =
            (uint8_t)(series->last_ids ? age_by_id(series, node) : age_by_growth(series, node));
    return ages;
}
