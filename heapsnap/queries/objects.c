#include "heapsnap/queries/objects.h"

#include "base/sort.h"
#include "heapsnap/queries/describe.h"
#include "heapsnap/queries/fields.h"
#include "heapsnap/select/target.h"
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

/* It has two columns: one with a string's whole text, and one with a preview. */
typedef struct {
    char *path;
    hf_sink text, brief;
} field;

typedef struct {
    const hf_heap *heap;
    hf_indexes nodes;
    HF_ARRAY(field) fields;
    HF_ARRAY(hf_column) columns;
    hf_sink name, short_name;
} listing;

int hf_by_retained_size(const void *heap, uint32_t a, uint32_t b)
{
    const hf_heap *h = heap;
    int order = HF_ORDER(hf_retained(h->dominators, b), hf_retained(h->dominators, a));
    return order ? order : HF_ORDER(hf_node_id(h->graph, a), hf_node_id(h->graph, b));
}

static hf_text name_of(listing *l, uint32_t node)
{
    hf_write_object_name(hf_sink_reset(&l->name), l->heap, node);
    return hf_sink_contents(&l->name);
}

static void fill_field(hf_cell *cells, field *f, const hf_heap *heap, uint32_t node)
{
    uint32_t value = hf_value_at(heap->graph, node, hf_text_of(f->path));
    cells[0] = cells[1] = HF_CELL_NULL;
    if (value == HF_NONE)
        return;
    hf_write_brief(hf_sink_reset(&f->brief), heap, value);
    cells[0] = cells[1] = hf_cell_text(hf_sink_contents(&f->brief));
    if (hf_node_is_string(heap->graph, value) && !heap->hides_values) {
        hf_write_node_name(hf_sink_reset(&f->text), heap->graph, value);
        cells[0] = hf_cell_text(hf_sink_contents(&f->text));
    }
}

static void fill(void *context, size_t row, hf_cell *cells)
{
    enum { SHOWN_NAME_BYTES = 80 };
    listing *l = context;
    const hf_heap *heap = l->heap;
    uint32_t node = l->nodes.items[row];
    hf_text name = name_of(l, node);
    hf_write_shortened(hf_sink_reset(&l->short_name), name, true, SHOWN_NAME_BYTES);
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
            : hf_cell_optional(hf_sink_contents(&l->short_name)),
    };
    memcpy(cells, values, sizeof values);
    for (size_t i = 0; i < l->fields.count; i++)
        fill_field(cells + HF_COUNT(columns) + 2 * i, &l->fields.items[i], heap, node);
}

static void release(void *context)
{
    listing *l = context;
    hf_free(l->nodes.items);
    for (size_t i = 0; i < l->fields.count; i++) {
        hf_free(l->fields.items[i].path);
        hf_sink_free(&l->fields.items[i].text);
        hf_sink_free(&l->fields.items[i].brief);
    }
    hf_free(l->fields.items);
    hf_free(l->columns.items);
    hf_sink_free(&l->name);
    hf_sink_free(&l->short_name);
    hf_free(l);
}

static bool passes(listing *l, hf_object_filter filter, uint32_t node)
{
    return (!filter.among || hf_bits_has(filter.among, node)) &&
           (!filter.detached || hf_is_detached_dom(l->heap, node)) &&
           (!filter.name || hf_pattern_matches(filter.name, name_of(l, node)));
}

static void add_field(listing *l, const char *typed)
{
    char *path = hf_format("%s%s", typed[0] == '.' ? "" : ".", typed);
    for (size_t i = 0; i < l->fields.count; i++) {
        if (strcmp(l->fields.items[i].path, path) == 0) {
            hf_free(path);
            return;
        }
    }
    HF_PUSH(&l->fields, (field){.path = path});
    HF_PUSH(&l->columns, (hf_column){path, NULL, HF_COLUMN_TEXT});
    HF_PUSH(&l->columns, (hf_column){NULL, path, HF_COLUMN_TEXT});
}

hf_table *hf_object_table(hf_heap *heap, hf_object_filter filter, const hf_names *fields,
                          size_t limit)
{
    hf_heap_need(heap, HF_NEED_DOMINATORS | HF_NEED_CLASSES | HF_NEED_DISTANCES |
                           (filter.detached || fields->count ? HF_NEED_PROGRAM : 0));
    listing *l = HF_NEW_ZEROED(listing, 1);
    l->heap = heap;
    for (size_t i = 0; i < HF_COUNT(columns); i++)
        HF_PUSH(&l->columns, columns[i]);
    for (size_t i = 0; i < fields->count; i++)
        add_field(l, fields->items[i]);
    hf_indexes of_class = {0};
    if (filter.class_name)
        of_class = hf_objects_of_class(heap, hf_text_of(filter.class_name));
    size_t candidate_count = filter.class_name ? of_class.count : heap->graph->node_count;
    for (uint32_t i = 0; i < candidate_count; i++) {
        uint32_t node = filter.class_name ? of_class.items[i] : i;
        if (passes(l, filter, node))
            HF_PUSH(&l->nodes, node);
    }
    hf_free(of_class.items);
    size_t found = l->nodes.count;
    hf_sort_top(&l->nodes, limit, hf_by_retained_size, heap);
    hf_table *table = hf_table_streamed(l->columns.items, l->columns.count, l->nodes.count,
                                        (hf_row_source){fill, release, l});
    table->omitted_count = found - l->nodes.count;
    return table;
}
