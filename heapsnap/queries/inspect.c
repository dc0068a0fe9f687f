#include "heapsnap/queries/inspect.h"

#include "base/sort.h"
#include "heapsnap/queries/allocations.h"
#include "heapsnap/queries/describe.h"

static const hf_column edge_columns[] = {
    {"name", "Name", HF_COLUMN_TEXT},
    {"type", NULL, HF_COLUMN_TEXT},
    {"id", "Id", HF_COLUMN_ID},
    {"class", NULL, HF_COLUMN_TEXT},
    {"shallow_bytes", "Shallow", HF_COLUMN_BYTES},
    {"retained_bytes", "Retained", HF_COLUMN_BYTES},
    {"preview", "What", HF_COLUMN_TEXT},
};

/* `edge` may be HF_NONE. */
static void add_row(hf_table *table, const hf_heap *heap, uint32_t edge, hf_text name,
                    uint32_t node)
{
    const hf_graph *graph = heap->graph;
    hf_sink brief = {0};
    hf_write_brief(&brief, heap, node);
    hf_table_add(table,
                 (hf_cell[]){edge == HF_NONE ? HF_CELL_NULL : hf_cell_text(name),
                             edge == HF_NONE
                                 ? HF_CELL_NULL
                                 : hf_cell_text(hf_strings_get(&graph->edge_type_names,
                                                               hf_edge_type_of(graph, edge))),
                             hf_cell_integer((int64_t)hf_node_id(graph, node)),
                             hf_cell_text(hf_node_class(heap, node)),
                             hf_cell_integer((int64_t)hf_shallow(heap, node)),
                             hf_cell_integer((int64_t)hf_retained(heap->dominators, node)),
                             hf_cell_text(hf_sink_contents(&brief))});
    hf_sink_free(&brief);
}

static int by_size_of_referent(const void *heap, uint32_t a, uint32_t b)
{
    const hf_heap *h = heap;
    return HF_ORDER(hf_retained(h->dominators, hf_edge_to(h->graph, b)),
                    hf_retained(h->dominators, hf_edge_to(h->graph, a)));
}

/* A class's prototype is the class that it extends. */
static bool is_base_class(const hf_graph *graph, uint32_t holder, uint32_t prototype)
{
    return graph->type[holder] == HF_NODE_CLOSURE && graph->type[prototype] == HF_NODE_CLOSURE &&
           graph->location[prototype] != HF_NONE;
}

static bool is_field(const hf_heap *heap, uint32_t holder, uint32_t edge)
{
    hf_edge_type type = hf_edge_type_of(heap->graph, edge);
    hf_role role = heap->program->roles[hf_edge_to(heap->graph, edge)];
    if (type == HF_EDGE_INTERNAL || type == HF_EDGE_HIDDEN)
        return role == HF_ROLE_VALUE || role == HF_ROLE_DOM;
    if (hf_edge_word(heap->graph, edge) == HF_WORD_PROTO)
        return is_base_class(heap->graph, holder, hf_edge_to(heap->graph, edge));
    return role != HF_ROLE_BROWSER;
}

hf_table *hf_field_table(hf_shown_object object)
{
    const hf_heap *heap = object.heap;
    const hf_graph *graph = heap->graph;
    bool is_value = heap->program->roles[object.node] <= HF_ROLE_SCOPE;
    hf_indexes edges = {0};
    HF_FOR_EDGES (edge, graph, object.node)
        if (object.internals || !is_value || is_field(heap, object.node, edge))
            HF_PUSH(&edges, edge);
    uint32_t scope = graph->type[object.node] == HF_NODE_CLOSURE
                         ? hf_field(graph, object.node, HF_WORD_CONTEXT)
                         : HF_NONE;
    if (scope != HF_NONE)
        HF_FOR_EDGES (edge, graph, scope)
            if (hf_edge_type_of(graph, edge) == HF_EDGE_VARIABLE)
                HF_PUSH(&edges, edge);

    hf_table *table = hf_table_new(edge_columns, HF_COUNT(edge_columns));
    table->omitted_count = edges.count - HF_MIN(edges.count, object.limit);
    hf_sort_top(&edges, object.limit, by_size_of_referent, heap);
    hf_slot_cache slots = {0};
    hf_sink name = {0};
    for (size_t i = 0; i < edges.count; i++) {
        uint32_t edge = edges.items[i];
        hf_write_edge_name(hf_sink_reset(&name), &slots, heap, object.node, edge);
        add_row(table, heap, edge, hf_sink_contents(&name), hf_edge_to(graph, edge));
    }
    hf_sink_free(&name);
    hf_slot_cache_clear(&slots);
    hf_free(edges.items);
    return table;
}

static uint32_t owner_of_store(const hf_heap *heap, hf_step step)
{
    enum { MOST_STORES = 3 };
    for (int i = 0; i < MOST_STORES && heap->program->roles[step.node] == HF_ROLE_STORE &&
                    step.parent != HF_NONE;
         i++)
        step = heap->reach.steps[step.parent];
    return step.node;
}

/* The caller frees the set. */
static hf_bits *holders_of(const hf_graph *graph, uint32_t referent)
{
    hf_bits *holders = hf_bits_new(graph->node_count);
    for (uint32_t edge = 0, node = 0; edge < graph->edge_count; edge++) {
        if (hf_edge_to(graph, edge) != referent)
            continue;
        while (graph->first_edge[node + 1] <= edge)
            node++;
        hf_bits_add(holders, node);
    }
    return holders;
}

/* A store's edge is shown as its owner's, unless the owner has an edge of its own too. */
hf_table *hf_retainer_table(hf_shown_object object)
{
    const hf_heap *heap = object.heap;
    const hf_graph *graph = heap->graph;
    const hf_step *steps = heap->reach.steps;
    hf_table *table = hf_table_new(edge_columns, HF_COUNT(edge_columns));
    hf_bits *listed = hf_bits_new(graph->node_count);
    hf_bits *holders = holders_of(graph, object.node);
    hf_slot_cache slots = {0};
    hf_sink name = {0};
    for (uint32_t i = 0; i < heap->reach.count; i++) {
        hf_step holder = steps[i];
        if (!hf_bits_has(holders, holder.node))
            continue;
        HF_FOR_EDGES (edge, graph, holder.node) {
            hf_edge_type type = hf_edge_type_of(graph, edge);
            if (hf_edge_to(graph, edge) != object.node ||
                (type == HF_EDGE_WEAK && !object.internals))
                continue;
            uint32_t shown = object.internals ? holder.node : owner_of_store(heap, holder);
            bool is_store = shown != holder.node;
            if (!hf_bits_claim(listed, shown) && is_store)
                continue;
            if (table->row_count == object.limit) {
                table->omitted_count++;
                continue;
            }
            if (is_store && type != HF_EDGE_PAIR_TABLE)
                hf_sink_puts(hf_sink_reset(&name), "(an entry)");
            else
                hf_write_edge_name(hf_sink_reset(&name), &slots, heap, holder.node, edge);
            add_row(table, heap, edge, hf_sink_contents(&name), shown);
        }
    }
    hf_sink_free(&name);
    hf_slot_cache_clear(&slots);
    hf_free(holders);
    hf_free(listed);
    return table;
}

/* Of a long chain, the links after the first few are left out, and its top is kept. */
hf_table *hf_dominator_table(hf_shown_object object)
{
    const hf_heap *heap = object.heap;
    hf_indexes chain = {0};
    for (uint32_t node = hf_dominator(heap->dominators, object.node); node != heap->graph->root;
         node = hf_dominator(heap->dominators, node))
        if (object.internals || heap->program->roles[node] != HF_ROLE_STORE)
            HF_PUSH(&chain, node);
    hf_table *table = hf_table_new(edge_columns, HF_COUNT(edge_columns));
    size_t skipped = chain.count - HF_MIN(chain.count, object.limit);
    size_t head = (chain.count - skipped + 1) / 2;
    for (size_t i = 0; i < chain.count; i++) {
        if (i == head && skipped) {
            char *gap = hf_format("… %s more …", hf_count_text((int64_t)skipped).text);
            hf_cell cells[HF_COUNT(edge_columns)] = {[HF_COUNT(edge_columns) - 1] =
                                                         hf_cell_string(gap)};
            hf_table_add(table, cells);
            hf_free(gap);
        }
        if (i < head || i >= head + skipped)
            add_row(table, heap, HF_NONE, (hf_text){0}, chain.items[i]);
    }
    table->omitted_count = skipped;
    table->shows_gap = true;
    hf_free(chain.items);
    return table;
}

hf_table *hf_stack_table(hf_shown_object object)
{
    static const hf_column column = {"function", "Function", HF_COLUMN_TEXT};
    const hf_graph *graph = object.heap->graph;
    hf_table *table = hf_table_new(&column, 1);
    hf_sink text = {0};
    for (uint32_t trace = hf_has_stacks(graph) ? graph->trace[object.node] : HF_NONE;
         trace && trace != HF_NONE; trace = graph->traces.items[trace].parent) {
        hf_write_trace_function(hf_sink_reset(&text), object.heap, trace);
        hf_table_add(table, (hf_cell[]){hf_cell_text(hf_sink_contents(&text))});
    }
    hf_sink_free(&text);
    hf_table_limit(table, object.limit);
    return table;
}
