#include "heapsnap/compare/class_diff.h"

#include "base/sort.h"

#include <stdlib.h>

static const hf_column columns[] = {
    {"name", "Class", HF_COLUMN_TEXT},
    {"delta_count", "Count", HF_COLUMN_COUNT_CHANGE},
    {"delta_bytes", "Size", HF_COLUMN_BYTES_CHANGE},
    {"added", "Added", HF_COLUMN_COUNT},
    {"removed", "Removed", HF_COLUMN_COUNT},
    {"added_bytes", "Added size", HF_COLUMN_BYTES},
    {"removed_bytes", "Removed size", HF_COLUMN_BYTES},
    {"location", "Defined at", HF_COLUMN_TEXT},
};

typedef struct {
    uint64_t id, size;
    uint32_t class_index;
} member;

struct hf_class_census {
    HF_ARRAY(member) members; /* by id */
    /* Per class. Within a process its script and position identify it; across builds, its file. */
    hf_strings names, locations, exact_keys, loose_keys;
};

static int by_id(const void *graph, uint32_t a, uint32_t b)
{
    return HF_ORDER(hf_node_id(graph, a), hf_node_id(graph, b));
}

static void describe_class(hf_class_census *census, const hf_heap *heap, uint32_t index,
                           hf_sink *text)
{
    const hf_graph *graph = heap->graph;
    uint32_t location = heap->classes->classes.items[index].location;
    hf_text name = hf_class_name(heap->classes, index);
    hf_strings_append(&census->names, name);
    hf_write_graph_location(hf_sink_reset(text), &heap->files, graph, location);
    hf_strings_append(&census->locations, hf_sink_contents(text));

    text->length = hf_text_take(hf_sink_contents(text),
                                hf_text_find_last(hf_sink_contents(text), hf_text_of(":")))
                       .length;
    hf_sink_putc(text, ',');
    hf_sink_write(text, name);
    hf_strings_append(&census->loose_keys, hf_sink_contents(text));
    hf_sink_reset(text);
    if (location != HF_NONE) {
        hf_location place = graph->locations.items[location];
        hf_sink_printf(text, "%u,%u,%u", graph->scripts.items[place.script].id, place.line,
                       place.column);
    }
    hf_sink_putc(text, ',');
    hf_sink_write(text, name);
    hf_strings_append(&census->exact_keys, hf_sink_contents(text));
}

hf_class_census *hf_take_class_census(hf_heap *heap)
{
    hf_heap_need(heap, HF_NEED_CLASSES | HF_NEED_SIZES);
    hf_class_census *census = HF_NEW_ZEROED(hf_class_census, 1);
    hf_sink text = {0};
    for (uint32_t i = 0; i < heap->classes->classes.count; i++)
        describe_class(census, heap, i, &text);
    uint32_t *order = hf_sorted_range(heap->graph->node_count, by_id, heap->graph);
    for (uint32_t i = 0; i < heap->graph->node_count; i++)
        if (hf_shallow(heap, order[i]))
            HF_PUSH(&census->members,
                    (member){hf_node_id(heap->graph, order[i]), hf_shallow(heap, order[i]),
                             heap->classes->class_of[order[i]]});
    hf_free(order);
    hf_sink_free(&text);
    return census;
}

void hf_class_census_free(hf_class_census *census)
{
    if (!census)
        return;
    hf_free(census->members.items);
    hf_strings_clear(&census->names);
    hf_strings_clear(&census->locations);
    hf_strings_clear(&census->exact_keys);
    hf_strings_clear(&census->loose_keys);
    hf_free(census);
}

typedef struct {
    hf_text name, location;
    int64_t added, removed, added_bytes, removed_bytes;
} change;

typedef struct {
    bool same_ids;
    hf_strings keys;
    HF_ARRAY(change) changes;
} comparison;

/* Each of the census's classes as a row. The caller frees it. */
static uint32_t *assign_rows(comparison *c, const hf_class_census *census)
{
    const hf_strings *keys = c->same_ids ? &census->exact_keys : &census->loose_keys;
    uint32_t *rows = HF_NEW(uint32_t, hf_strings_count(keys));
    for (uint32_t i = 0; i < hf_strings_count(keys); i++) {
        rows[i] = hf_strings_intern(&c->keys, hf_strings_get(keys, i));
        if (rows[i] == c->changes.count)
            HF_PUSH(&c->changes, (change){.name = hf_strings_get(&census->names, i),
                                          .location = hf_strings_get(&census->locations, i)});
    }
    return rows;
}

/* An object that is in both, in one class, counts for nothing, even if it has grown. */
static void compare(comparison *c, const hf_class_census *older, const hf_class_census *newer)
{
    uint32_t *new_rows = assign_rows(c, newer);
    uint32_t *old_rows = assign_rows(c, older);
    for (size_t i = 0, j = 0; i < older->members.count || j < newer->members.count;) {
        const member *was = i < older->members.count ? &older->members.items[i] : NULL;
        const member *is = j < newer->members.count ? &newer->members.items[j] : NULL;
        if (c->same_ids && was && is && was->id == is->id &&
            old_rows[was->class_index] == new_rows[is->class_index]) {
            i++;
            j++;
        } else if (was && (!is || was->id <= is->id)) {
            c->changes.items[old_rows[was->class_index]].removed++;
            c->changes.items[old_rows[was->class_index]].removed_bytes += (int64_t)was->size;
            i++;
        } else if (is) {
            c->changes.items[new_rows[is->class_index]].added++;
            c->changes.items[new_rows[is->class_index]].added_bytes += (int64_t)is->size;
            j++;
        }
    }
    hf_free(new_rows);
    hf_free(old_rows);
}

static int by_change(const void *changes, uint32_t i, uint32_t j)
{
    const change *a = (const change *)changes + i;
    const change *b = (const change *)changes + j;
    int order = HF_ORDER(llabs(b->added_bytes - b->removed_bytes),
                         llabs(a->added_bytes - a->removed_bytes));
    return order ? order : hf_text_compare(a->name, b->name);
}

hf_table *hf_class_diff_table(const hf_class_census *older, const hf_class_census *newer,
                              bool same_ids, size_t limit)
{
    comparison c = {.same_ids = same_ids};
    HF_RESERVE(&c.changes, hf_strings_count(&newer->names));
    compare(&c, older, newer);
    hf_indexes shown = {0};
    for (uint32_t i = 0; i < c.changes.count; i++) {
        change row = c.changes.items[i];
        if (same_ids ? row.added || row.removed
                     : row.added != row.removed || row.added_bytes != row.removed_bytes)
            HF_PUSH(&shown, i);
    }
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    table->omitted_count = shown.count - HF_MIN(shown.count, limit);
    hf_sort_top(&shown, limit, by_change, c.changes.items);
    for (size_t i = 0; i < shown.count; i++) {
        change row = c.changes.items[shown.items[i]];
        hf_cell cells[] = {hf_cell_text(row.name),
                           hf_cell_integer(row.added - row.removed),
                           hf_cell_integer(row.added_bytes - row.removed_bytes),
                           hf_cell_integer(row.added),
                           hf_cell_integer(row.removed),
                           hf_cell_integer(row.added_bytes),
                           hf_cell_integer(row.removed_bytes),
                           hf_cell_optional(row.location)};
        cells[3].present = cells[4].present = cells[5].present = cells[6].present = same_ids;
        hf_table_add(table, cells);
    }
    hf_free(shown.items);
    hf_free(c.changes.items);
    hf_strings_clear(&c.keys);
    return table;
}
