#include "heapsnap/queries/relations.h"

#include "heapsnap/owners/labels.h"
#include "heapsnap/values.h"

static const hf_column object_columns[] = {
    {"node", NULL, HF_COLUMN_COUNT},           {"id", NULL, HF_COLUMN_ID},
    {"class", NULL, HF_COLUMN_TEXT},           {"name", NULL, HF_COLUMN_TEXT},
    {"shallow_bytes", NULL, HF_COLUMN_BYTES},  {"retained_bytes", NULL, HF_COLUMN_BYTES},
    {"distance", NULL, HF_COLUMN_COUNT},       {"dominator", NULL, HF_COLUMN_ID},
    {"dominator_node", NULL, HF_COLUMN_COUNT}, {"holder", NULL, HF_COLUMN_COUNT},
    {"location", NULL, HF_COLUMN_TEXT},
};

static const hf_column edge_columns[] = {
    {"from_node", NULL, HF_COLUMN_COUNT}, {"position", NULL, HF_COLUMN_COUNT},
    {"to_node", NULL, HF_COLUMN_COUNT},   {"type", NULL, HF_COLUMN_TEXT},
    {"name", NULL, HF_COLUMN_TEXT},       {"element", NULL, HF_COLUMN_COUNT},
};

static const hf_column holder_columns[] = {
    {"holder", NULL, HF_COLUMN_COUNT},     {"parent", NULL, HF_COLUMN_COUNT},
    {"label", NULL, HF_COLUMN_TEXT},       {"path", NULL, HF_COLUMN_TEXT},
    {"self_bytes", NULL, HF_COLUMN_BYTES}, {"total_bytes", NULL, HF_COLUMN_BYTES},
};

static const hf_column total_columns[] = {
    {"total_bytes", NULL, HF_COLUMN_BYTES},
    {"node_count", NULL, HF_COLUMN_COUNT},
    {"edge_count", NULL, HF_COLUMN_COUNT},
    {"truncated", NULL, HF_COLUMN_BOOLEAN},
};

typedef struct {
    const hf_heap *heap;
    hf_sink name, location;
    uint32_t source; /* of the edge that was read last */
    int64_t *totals; /* per holder */
} cursor;

static void release(void *context)
{
    cursor *c = context;
    hf_sink_free(&c->name);
    hf_sink_free(&c->location);
    hf_free(c->totals);
    hf_free(c);
}

static hf_row_source rows_of(const hf_heap *heap, void (*fill)(void *, size_t, hf_cell *))
{
    cursor *c = HF_NEW_ZEROED(cursor, 1);
    c->heap = heap;
    return (hf_row_source){fill, release, c};
}

static void fill_object(void *context, size_t row, hf_cell *cells)
{
    cursor *c = context;
    const hf_heap *heap = c->heap;
    const hf_graph *graph = heap->graph;
    uint32_t node = (uint32_t)row;
    uint32_t dominator = hf_dominator(heap->dominators, node);
    hf_write_node_name(hf_sink_reset(&c->name), graph, node);
    hf_write_graph_location(hf_sink_reset(&c->location), &heap->files, graph,
                            graph->location[node]);
    *cells++ = hf_cell_integer(node);
    *cells++ = hf_cell_integer((int64_t)hf_node_id(graph, node));
    *cells++ = hf_cell_text(hf_node_class(heap, node));
    *cells++ = hf_cell_text(hf_sink_contents(&c->name));
    *cells++ = hf_cell_integer((int64_t)hf_shallow(heap, node));
    *cells++ = hf_cell_integer((int64_t)hf_retained(heap->dominators, node));
    *cells++ =
        heap->distances[node] == HF_NONE ? HF_CELL_NULL : hf_cell_integer(heap->distances[node]);
    *cells++ = hf_cell_integer((int64_t)hf_node_id(graph, dominator));
    *cells++ = hf_cell_integer(dominator);
    *cells++ = hf_cell_integer(heap->owners.frame_of[node]);
    *cells = hf_cell_optional(hf_sink_contents(&c->location));
}

static void fill_edge(void *context, size_t row, hf_cell *cells)
{
    cursor *c = context;
    const hf_graph *graph = c->heap->graph;
    uint32_t edge = (uint32_t)row;
    if (edge < graph->first_edge[c->source])
        c->source = 0;
    while (edge >= graph->first_edge[c->source + 1])
        c->source++;
    hf_edge_type type = hf_edge_type_of(graph, edge);
    if (type == HF_EDGE_PAIR_KEY || type == HF_EDGE_PAIR_TABLE)
        type = HF_EDGE_INTERNAL;
    bool has_index = hf_edge_type_has_index(type);
    *cells++ = hf_cell_integer(c->source);
    *cells++ = hf_cell_integer(edge - graph->first_edge[c->source]);
    *cells++ = hf_cell_integer(hf_edge_to(graph, edge));
    *cells++ = hf_cell_text(hf_strings_get(&graph->edge_type_names, type));
    *cells++ = has_index ? HF_CELL_NULL : hf_cell_text(hf_edge_text(graph, edge));
    *cells = has_index ? hf_cell_integer(graph->edge_name[edge]) : HF_CELL_NULL;
}

static void fill_holder(void *context, size_t row, hf_cell *cells)
{
    cursor *c = context;
    const hf_profile *tree = c->heap->owners.profile;
    uint32_t holder = (uint32_t)row;
    if (!c->totals)
        c->totals = hf_profile_totals(tree, 0);
    hf_write_holder_path(hf_sink_reset(&c->name), tree, holder);
    *cells++ = hf_cell_integer(holder);
    *cells++ = holder == HF_ROOT ? HF_CELL_NULL : hf_cell_integer(tree->parent[holder]);
    *cells++ = hf_cell_text(hf_profile_node_frame(tree, holder).name);
    *cells++ = hf_cell_text(hf_sink_contents(&c->name));
    *cells++ = hf_cell_integer(tree->metrics.items[0].self[holder]);
    *cells = hf_cell_integer(c->totals[holder]);
}

hf_relations hf_heap_relations(hf_heap *heap)
{
    hf_heap_need(heap, HF_NEED_DOMINATORS | HF_NEED_CLASSES | HF_NEED_DISTANCES | HF_NEED_OWNERS);
    const hf_graph *graph = heap->graph;
    hf_relations out = {
        hf_table_streamed(object_columns, HF_COUNT(object_columns), graph->node_count,
                          rows_of(heap, fill_object)),
        hf_table_streamed(edge_columns, HF_COUNT(edge_columns), graph->edge_count,
                          rows_of(heap, fill_edge)),
        hf_table_streamed(holder_columns, HF_COUNT(holder_columns),
                          heap->owners.profile->node_count, rows_of(heap, fill_holder)),
        hf_table_new(total_columns, HF_COUNT(total_columns)),
    };
    hf_table_add(out.totals,
                 (hf_cell[]){hf_cell_integer((int64_t)graph->total_bytes),
                             hf_cell_integer(graph->node_count), hf_cell_integer(graph->edge_count),
                             hf_cell_integer(graph->salvaged)});
    return out;
}
