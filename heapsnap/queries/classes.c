#include "heapsnap/queries/classes.h"

#include "base/phase.h"
#include "base/sort.h"

static const hf_column columns[] = {
    {"name", "Class", HF_COLUMN_TEXT},
    {"count", "Count", HF_COLUMN_COUNT},
    {"shallow_bytes", "Shallow", HF_COLUMN_BYTES},
    {"retained_bytes", "Retained", HF_COLUMN_BYTES},
    {"location", "Defined at", HF_COLUMN_TEXT},
};

typedef struct {
    const hf_classes *classes;
    const hf_class_total *totals;
} ranking;

/* `members` may be NULL, for all objects. */
static hf_class_total *totals_of(hf_heap *heap, const hf_bits *members)
{
    enum { AHEAD = 16 };
    hf_heap_need(heap, HF_NEED_CLASSES | HF_NEED_SIZES);
    const hf_dominators *tree = heap->dominators;
    hf_class_total *totals = HF_NEW_ZEROED(hf_class_total, heap->classes->classes.count);
    for (uint32_t rank = 0; rank < heap->graph->node_count; rank++) {
        uint32_t node = tree ? tree->node_at[rank] : rank;
        if (tree && rank + AHEAD < tree->count) {
            __builtin_prefetch(&heap->classes->class_of[tree->node_at[rank + AHEAD]]);
            __builtin_prefetch(&heap->sizes.narrow[tree->node_at[rank + AHEAD]]);
        }
        if (members && !hf_bits_has(members, node))
            continue;
        hf_class_total *total = &totals[heap->classes->class_of[node]];
        int64_t size = (int64_t)hf_shallow(heap, node);
        total->count += size > 0;
        total->shallow_bytes += size;
        if (tree && size)
            hf_retained_add(&total->retained, tree, rank);
    }
    return totals;
}

hf_class_total *hf_class_totals(hf_heap *heap)
{
    return totals_of(heap, NULL);
}

static int by_retained_size(const void *context, uint32_t a, uint32_t b)
{
    const ranking *r = context;
    int order = HF_ORDER(r->totals[b].retained.bytes, r->totals[a].retained.bytes);
    return order ? order
                 : hf_text_compare(hf_class_name(r->classes, a), hf_class_name(r->classes, b));
}

static hf_table *table_of(hf_indexes *rows, hf_heap *heap, const hf_bits *members, size_t limit)
{
    hf_heap_need(heap, HF_NEED_CLASSES | HF_NEED_DOMINATORS);
    hf_phase phase = hf_phase_begin("class table");
    const hf_classes *classes = heap->classes;
    hf_class_total *totals = totals_of(heap, members);
    hf_indexes shown = {0};
    for (uint32_t i = 0; i < classes->classes.count; i++)
        if (totals[i].count)
            HF_PUSH(&shown, i);
    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    table->omitted_count = shown.count - HF_MIN(shown.count, limit);
    hf_sort_top(&shown, limit, by_retained_size, &(ranking){classes, totals});

    hf_sink location = {0};
    for (size_t i = 0; i < shown.count; i++) {
        uint32_t index = shown.items[i];
        hf_write_graph_location(hf_sink_reset(&location), &heap->files, heap->graph,
                                classes->classes.items[index].location);
        hf_table_add(table, (hf_cell[]){hf_cell_text(hf_class_name(classes, index)),
                                        hf_cell_integer(totals[index].count),
                                        hf_cell_integer(totals[index].shallow_bytes),
                                        hf_cell_integer((int64_t)totals[index].retained.bytes),
                                        hf_cell_optional(hf_sink_contents(&location))});
    }
    hf_sink_free(&location);
    hf_free(totals);
    hf_phase_end(phase);
    *rows = shown;
    return table;
}

hf_table *hf_class_table_with_rows(hf_indexes *rows, hf_heap *heap, size_t limit)
{
    return table_of(rows, heap, NULL, limit);
}

hf_table *hf_class_table(hf_heap *heap, const hf_bits *members, size_t limit)
{
    hf_indexes rows;
    hf_table *table = table_of(&rows, heap, members, limit);
    hf_free(rows.items);
    return table;
}
