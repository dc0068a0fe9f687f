#include "heapsnap/queries/objects.h"

#include "base/sort.h"
#include "heapsnap/values.h"

static const hf_column columns[] = {
    {"id", "Id", HF_COLUMN_ID},
    {"class", "Class", HF_COLUMN_TEXT},
    {"name", NULL, HF_COLUMN_TEXT},
    {"shallow_bytes", "Shallow", HF_COLUMN_BYTES},
    {"retained_bytes", "Retained", HF_COLUMN_BYTES},
    {"distance", "Distance", HF_COLUMN_COUNT},
    {"dominator", "Dominator", HF_COLUMN_ID},
    {NULL, "Name", HF_COLUMN_TEXT},
};

typedef struct {
    const hf_heap *heap;
    hf_indexes nodes;
    hf_sink name;
} listing;

int hf_by_retained_size(const void *heap, uint32_t a, uint32_t b)
{
    const hf_heap *h = heap;
    int order = HF_ORDER(hf_retained(h->dominators, b), hf_retained(h->dominators, a));
    return order ? order : HF_ORDER(hf_node_id(h->graph, a), hf_node_id(h->graph, b));
}

static hf_text name_of(listing *l, uint32_t node)
{
    hf_write_node_name(hf_sink_reset(&l->name), l->heap->graph, node);
    return hf_sink_contents(&l->name);
}

static void fill(void *context, size_t row, hf_cell *cells)
{
    enum { SHOWN_NAME_BYTES = 80 };
    listing *l = context;
    const hf_heap *heap = l->heap;
    uint32_t node = l->nodes.items[row];
    hf_text name = name_of(l, node);
    const hf_cell values[HF_COUNT(columns)] = {
        hf_cell_integer((int64_t)hf_node_id(heap->graph, node)),
        hf_cell_text(hf_node_class(heap, node)),
        hf_cell_text(name),
        hf_cell_integer((int64_t)hf_shallow(heap, node)),
        hf_cell_integer((int64_t)hf_retained(heap->dominators, node)),
        heap->distances[node] == HF_NONE ? HF_CELL_NULL : hf_cell_integer(heap->distances[node]),
        hf_cell_integer((int64_t)hf_node_id(heap->graph, hf_dominator(heap->dominators, node))),
        hf_text_equal(name, hf_node_class(heap, node))
            ? HF_CELL_NULL
            : hf_cell_optional(hf_text_clip(name, SHOWN_NAME_BYTES)),
    };
    memcpy(cells, values, sizeof values);
}

static void release(void *context)
{
    listing *l = context;
    hf_free(l->nodes.items);
    hf_sink_free(&l->name);
    hf_free(l);
}

static bool passes(listing *l, hf_object_filter filter, uint32_t node)
{
    return (!filter.class_name || hf_text_is(hf_node_class(l->heap, node), filter.class_name)) &&
           (!filter.detached || hf_is_detached_dom(l->heap, node)) &&
           (!filter.name || hf_pattern_matches(filter.name, name_of(l, node)));
}

hf_table *hf_object_table(hf_heap *heap, hf_object_filter filter, size_t limit)
{
    hf_heap_need(heap, HF_NEED_DOMINATORS | HF_NEED_CLASSES | HF_NEED_DISTANCES |
                           (filter.detached ? HF_NEED_PROGRAM : 0));
    listing *l = HF_NEW_ZEROED(listing, 1);
    l->heap = heap;
    for (uint32_t node = 0; node < heap->graph->node_count; node++)
        if (passes(l, filter, node))
            HF_PUSH(&l->nodes, node);
    size_t found = l->nodes.count;
    hf_sort_top(&l->nodes, limit, hf_by_retained_size, heap);
    hf_table *table = hf_table_streamed(columns, HF_COUNT(columns), l->nodes.count,
                                        (hf_row_source){fill, release, l});
    table->omitted_count = found - l->nodes.count;
    return table;
}
