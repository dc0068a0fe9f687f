#include "alloc/functions.h"

#include "base/sort.h"

/* Both arrays are by frame. */
typedef struct {
    const hf_profile *profile;
    int64_t *self, *total;
} weights;

int hf_frame_compare(hf_frame a, hf_frame b)
{
    int order = hf_text_compare(a.name, b.name);
    order = order ? order : hf_text_compare(a.file, b.file);
    return order ? order : HF_ORDER(hf_pair(a.line, a.column), hf_pair(b.line, b.column));
}

/* Walks the tree depth first, and adds a subtree only where its frame is not already open. */
static void add_totals(const weights *into, uint32_t metric)
{
    const hf_profile *profile = into->profile;
    int64_t *subtree = hf_profile_totals(profile, metric);
    uint32_t *open_calls = HF_NEW_ZEROED(uint32_t, hf_profile_frame_count(profile));
    uint32_t *next_child = hf_new_indexes(profile->node_count);
    uint32_t *sibling = hf_new_indexes(profile->node_count);
    for (uint32_t node = 1; node < profile->node_count; node++) {
        sibling[node] = next_child[profile->parent[node]];
        next_child[profile->parent[node]] = node;
    }
    for (uint32_t node = HF_ROOT; node != HF_ROOT || next_child[node] != HF_NONE;) {
        uint32_t child = next_child[node];
        if (child == HF_NONE) {
            open_calls[profile->frame[node]]--;
            node = profile->parent[node];
            continue;
        }
        next_child[node] = sibling[child];
        if (open_calls[profile->frame[child]]++ == 0)
            into->total[profile->frame[child]] += subtree[child];
        node = child;
    }
    /* The root is no function, but the rows must add up even if it has weight of its own. */
    into->total[profile->frame[HF_ROOT]] += profile->metrics.items[metric].self[HF_ROOT];
    hf_free(sibling);
    hf_free(next_child);
    hf_free(open_calls);
    hf_free(subtree);
}

static int heaviest_first(const void *context, uint32_t a, uint32_t b)
{
    const weights *w = context;
    int order = HF_ORDER(w->self[b], w->self[a]);
    order = order ? order : HF_ORDER(w->total[b], w->total[a]);
    return order
               ? order
               : hf_frame_compare(hf_profile_frame(w->profile, a), hf_profile_frame(w->profile, b));
}

static const hf_column columns[] = {
    {"name", "Function", HF_COLUMN_TEXT}, {"file", NULL, HF_COLUMN_TEXT},
    {"line", NULL, HF_COLUMN_COUNT},      {"self", "Self", HF_COLUMN_WEIGHT},
    {NULL, "Self %", HF_COLUMN_PERCENT},  {"total", "With callees", HF_COLUMN_WEIGHT},
    {NULL, "Location", HF_COLUMN_TEXT},
};

hf_table *hf_function_table(const hf_profile *profile, uint32_t metric)
{
    uint32_t count = hf_profile_frame_count(profile);
    weights w = {profile, HF_NEW_ZEROED(int64_t, count), HF_NEW_ZEROED(int64_t, count)};
    for (uint32_t node = 0; node < profile->node_count; node++)
        w.self[profile->frame[node]] += profile->metrics.items[metric].self[node];
    add_totals(&w, metric);

    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    table->unit = profile->metrics.items[metric].unit;
    int64_t all = hf_profile_total(profile, metric);
    uint32_t *order = hf_sorted_range(count, heaviest_first, &w);
    hf_sink location = {0};
    for (uint32_t i = 0; i < count; i++) {
        int64_t self = w.self[order[i]];
        if (!self && !w.total[order[i]])
            continue;
        hf_frame frame = hf_profile_frame(profile, order[i]);
        hf_frame_write_location(hf_sink_reset(&location), frame);
        hf_table_add(table, (hf_cell[]){hf_cell_text(frame.name), hf_cell_optional(frame.file),
                                        frame.line ? hf_cell_integer(frame.line) : HF_CELL_NULL,
                                        hf_cell_integer(self), hf_cell_percent(self, all),
                                        hf_cell_integer(w.total[order[i]]),
                                        hf_cell_optional(hf_sink_contents(&location))});
    }
    hf_sink_free(&location);
    hf_free(order);
    hf_free(w.self);
    hf_free(w.total);
    return table;
}
