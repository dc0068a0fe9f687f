#include "heapsnap/queries/holders.h"

#include "base/sort.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/owners/tree.h"

static const hf_column columns[] = {
    {"bytes", "Size", HF_COLUMN_BYTES},        {NULL, "Share", HF_COLUMN_PERCENT},
    {"retained_bytes", NULL, HF_COLUMN_BYTES}, {"count", NULL, HF_COLUMN_COUNT},
    {"path", "Holder", HF_COLUMN_TEXT},        {"contents", "Holds", HF_COLUMN_TEXT},
};

/* One object, or one with more of its kind folded in, as a list's head has. */
static bool is_one_thing(hf_heap_note note)
{
    return note.object_count == 1 || note.recursive;
}

/* One object in a named field, or a scope. What each link of a list has is no part of its own. */
static bool is_named_part(const hf_profile *owners, uint32_t node)
{
    hf_frame frame = hf_profile_node_frame(owners, node);
    hf_heap_note note = owners->notes[node];
    bool single =
        owners->notes[owners->parent[node]].recursive ? note.object_count == 1 : is_one_thing(note);
    return single && (frame.kind == HF_KIND_SCOPE || hf_frame_is_named(frame));
}

/* An object that is mostly a few named parts is listed by its parts. */
static hf_indexes biggest_holders(const hf_profile *owners, const int64_t *totals)
{
    int64_t *part_bytes = HF_NEW_ZEROED(int64_t, owners->node_count);
    for (uint32_t node = 1; node < owners->node_count; node++)
        if (totals[node] >= totals[owners->parent[node]] / 16 && is_named_part(owners, node))
            part_bytes[owners->parent[node]] += totals[node];

    hf_indexes holders = {0};
    hf_bits *opened = hf_bits_new(owners->node_count);
    hf_bits_add(opened, HF_ROOT);
    for (uint32_t node = 1; node < owners->node_count; node++) {
        if (!hf_bits_has(opened, owners->parent[node]))
            continue;
        hf_frame frame = hf_profile_node_frame(owners, node);
        if (frame.type == HF_FRAME_ENGINE || frame.type == HF_FRAME_UNREACHABLE ||
            (frame.kind == HF_KIND_ENGINE && frame.type != HF_FRAME_SOURCE))
            continue;
        if (frame.kind == HF_KIND_GROUP ||
            (is_one_thing(owners->notes[node]) && part_bytes[node] > totals[node] / 4 * 3))
            hf_bits_add(opened, node);
        else if (totals[node] > 0)
            HF_PUSH(&holders, node);
    }
    hf_sort(holders.items, holders.count, hf_largest_first, totals);
    hf_free(opened);
    hf_free(part_bytes);
    return holders;
}

/* Each frame's widest child that is not the engine's, or HF_NONE. The caller frees it. */
static uint32_t *widest_children(const hf_profile *owners, const int64_t *totals)
{
    uint32_t *widest = hf_new_indexes(owners->node_count);
    for (uint32_t node = 1; node < owners->node_count; node++) {
        uint32_t *known = &widest[owners->parent[node]];
        if (owners->notes[node].object_count &&
            (*known == HF_NONE || totals[node] > totals[*known]))
            *known = node;
    }
    return widest;
}

/* Node's own tables, such as its lists of timers, say less than what is in them. */
static bool is_telling_entry(hf_frame frame)
{
    return (frame.slot == HF_SLOT_ELEMENT || frame.slot == HF_SLOT_KEY) &&
           frame.origin != HF_ORIGIN_NODE;
}

/* The first frame of entries, or of many objects, on the way down the widest children. */
static void write_contents(hf_sink *out, const hf_profile *owners, const int64_t *totals,
                           const uint32_t *widest, uint32_t holder)
{
    /* A file that is in two bundles has each of its variables twice. */
    bool is_top_level =
        hf_profile_node_frame(owners, owners->parent[holder]).type == HF_FRAME_FILE &&
        hf_frame_is_variable(hf_profile_node_frame(owners, holder));
    uint32_t node = is_top_level && !owners->notes[holder].recursive ? widest[holder] : holder;
    while (node != HF_NONE && owners->notes[node].object_count <= 1 &&
           (node == holder || !is_telling_entry(hf_profile_node_frame(owners, node))))
        node = widest[node];
    if (node == HF_NONE || totals[node] < totals[holder] / 4)
        return;
    hf_sink_printf(out, "%s × ", hf_count_text(owners->notes[node].object_count).text);
    hf_frame_write_class(out, hf_profile_node_frame(owners, node));
}

hf_shared_contents hf_find_shared_contents(const hf_profile *owners, uint32_t holder)
{
    int64_t *totals = hf_profile_totals(owners, 0);
    uint32_t *widest = widest_children(owners, totals);
    hf_shared_contents contents = {widest[holder], totals[holder]};
    if (owners->notes[holder].retained_bytes >= totals[holder] / 4)
        contents.frame = HF_NONE;
    hf_free(widest);
    hf_free(totals);
    return contents;
}

hf_table *hf_holder_table_with_rows(hf_indexes *rows, const hf_profile *owners, size_t limit)
{
    int64_t *totals = hf_profile_totals(owners, 0);
    uint32_t *widest = widest_children(owners, totals);
    hf_indexes holders = biggest_holders(owners, totals);
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    hf_sink path = {0};
    hf_sink contents = {0};
    for (size_t i = 0; i < holders.count && i < limit; i++) {
        uint32_t node = holders.items[i];
        hf_heap_note note = owners->notes[node];
        hf_write_holder_path(hf_sink_reset(&path), owners, node);
        write_contents(hf_sink_reset(&contents), owners, totals, widest, node);
        hf_table_add(
            table,
            (hf_cell[]){hf_cell_integer(totals[node]),
                        hf_cell_percent(totals[node], totals[HF_ROOT]),
                        note.object_count ? hf_cell_integer(note.retained_bytes) : HF_CELL_NULL,
                        hf_cell_integer(note.object_count), hf_cell_text(hf_sink_contents(&path)),
                        hf_cell_optional(hf_sink_contents(&contents))});
    }
    table->omitted_count = holders.count - table->row_count;
    hf_sink_free(&path);
    hf_sink_free(&contents);
    hf_free(widest);
    hf_free(totals);
    *rows = holders;
    return table;
}

hf_table *hf_holder_table(const hf_profile *owners, size_t limit)
{
    hf_indexes rows;
    hf_table *table = hf_holder_table_with_rows(&rows, owners, limit);
    hf_free(rows.items);
    return table;
}
