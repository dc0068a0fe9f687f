/* Lists the entries of a Map, a Set, a WeakMap or a WeakSet. */
#include "base/sort.h"
#include "heapsnap/hash_table.h"
#include "heapsnap/pairs.h"
#include "heapsnap/queries/describe.h"
#include "heapsnap/queries/inspect.h"

static const hf_column columns[] = {
    {"key", "Key", HF_COLUMN_TEXT},     {"key_id", NULL, HF_COLUMN_ID},
    {"id", "Id", HF_COLUMN_ID},         {"retained_bytes", "Retained", HF_COLUMN_BYTES},
    {"value", "Value", HF_COLUMN_TEXT},
};

typedef struct {
    const hf_heap *heap;
    hf_entries entries;
    bool is_weak;
} listing;

/* An entry names its key by id. Where the table has no edge to it, all nodes are searched. */
static void read_weak_table(listing *l, uint32_t table, bool has_keys)
{
    const hf_graph *graph = l->heap->graph;
    hf_map entry_of_key = {0};
    hf_weak_pairs pairs = hf_list_weak_pairs(graph, table);
    for (size_t i = 0; i < pairs.count; i++) {
        hf_weak_pair pair = pairs.items[i];
        hf_pair_key key;
        if (pair.key == HF_NONE && hf_key_of_pair(&key, graph, table, pair.pair_edge))
            hf_map_put(&entry_of_key, key.id & INT64_MAX, i);
        HF_PUSH(&l->entries, (hf_entry){pair.key, pair.value});
    }
    hf_free(pairs.items);
    for (uint32_t node = 0; entry_of_key.count && node < graph->node_count; node++) {
        uint32_t index = hf_map_index(&entry_of_key, hf_node_id(graph, node) & INT64_MAX);
        if (index != HF_NONE)
            l->entries.items[index].key = node;
    }
    hf_map_clear(&entry_of_key);
    for (size_t i = 0; !has_keys && i < l->entries.count; i++)
        l->entries.items[i] = (hf_entry){HF_NONE, l->entries.items[i].key};
}

static uint64_t retained_by(const listing *l, uint32_t node)
{
    return node == HF_NONE ? 0 : hf_retained(l->heap->dominators, node);
}

static int by_size(const void *context, uint32_t a, uint32_t b)
{
    const listing *l = context;
    return HF_ORDER(retained_by(l, l->entries.items[b].value),
                    retained_by(l, l->entries.items[a].value));
}

static hf_cell describe(hf_sink *text, const listing *l, uint32_t node)
{
    if (node == HF_NONE)
        return hf_cell_string(l->is_weak ? "(not recorded)" : "(integer, boolean or nullish)");
    hf_write_brief(hf_sink_reset(text), l->heap, node);
    return hf_cell_text(hf_sink_contents(text));
}

static hf_cell id_of(const hf_graph *graph, uint32_t node)
{
    return node == HF_NONE ? HF_CELL_NULL : hf_cell_integer((int64_t)hf_node_id(graph, node));
}

hf_table *hf_entry_table(hf_shown_object object)
{
    const hf_graph *graph = object.heap->graph;
    listing l = {.heap = object.heap};
    uint32_t store = hf_field(graph, object.node, HF_WORD_TABLE);
    hf_text class_name = hf_node_text(graph, object.node);
    l.is_weak = store != HF_NONE && hf_is_weak_table(graph, store);
    bool has_keys = !hf_text_ends(class_name, "Set");
    if (l.is_weak)
        read_weak_table(&l, store, has_keys);
    else if (store != HF_NONE)
        l.entries = hf_read_table(object.heap->program, store, has_keys);

    hf_table *table = hf_table_new(columns, HF_COUNT(columns));
    uint32_t *order = hf_sorted_range(l.entries.count, by_size, &l);
    hf_sink key = {0};
    hf_sink value = {0};
    for (size_t i = 0; i < l.entries.count && i < object.limit; i++) {
        hf_entry e = l.entries.items[order[i]];
        hf_table_add(table, (hf_cell[]){has_keys ? describe(&key, &l, e.key) : HF_CELL_NULL,
                                        id_of(graph, e.key), id_of(graph, e.value),
                                        hf_cell_integer((int64_t)retained_by(&l, e.value)),
                                        describe(&value, &l, e.value)});
    }
    table->omitted_count = l.entries.count - table->row_count;
    hf_sink_free(&key);
    hf_sink_free(&value);
    hf_free(order);
    hf_free(l.entries.items);
    return table;
}
