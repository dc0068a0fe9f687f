/* Stores the rows of "nodes" and "edges" in the graph's columns, checking each number. */
#include "heapsnap/read/reader.h"

#include "base/limits.h"

#include <inttypes.h>
#include <pthread.h>

typedef struct {
    hf_reader *reader;
    uint32_t width;
    uint64_t hint;
    uint32_t type, name, id, size, edge_count, trace, detachedness, target; /* positions in a row */
    pthread_mutex_t lock; /* for what all threads update */
} columns;

/* The header's count is believed when the file's size, or the rows so far, make it plausible. */
static size_t choose_capacity(const columns *c, uint64_t needed)
{
    enum { TRUSTED_MULTIPLE = 16 };
    uint64_t plausible = HF_MAX(c->reader->size_bound / 2 / c->width, needed * TRUSTED_MULTIPLE);
    return hf_size_of(c->hint >= needed && c->hint <= plausible ? c->hint : needed + needed / 2);
}

static void note_strings_used(columns *c, uint64_t count)
{
    pthread_mutex_lock(&c->lock);
    c->reader->strings_used = HF_MAX(c->reader->strings_used, count);
    pthread_mutex_unlock(&c->lock);
}

static void resize_nodes(const columns *c, size_t count)
{
    hf_graph *graph = c->reader->graph;
    HF_RESIZE(graph->type, count);
    HF_RESIZE(graph->name, count);
    HF_RESIZE(graph->id.narrow, count);
    HF_RESIZE(graph->size.narrow, count);
    HF_RESIZE(graph->first_edge, count + 1);
    if (c->detachedness != HF_NONE)
        HF_RESIZE(graph->detachedness, count);
    if (c->trace != HF_NONE)
        HF_RESIZE(graph->trace, count);
}

static uint64_t reserve_nodes(void *context, uint64_t needed)
{
    size_t capacity = choose_capacity(context, needed);
    resize_nodes(context, capacity);
    return capacity;
}

static hf_status check_node(const columns *c, const uint64_t *row, uint64_t position, hf_error *err)
{
    const struct {
        uint32_t column;
        uint64_t limit;
        const char *what;
    } bounds[] = {
        {c->type, c->reader->schema.node_types.count, "type"},
        {c->name, HF_MAX_ITEMS, "name index"},
        {c->edge_count, HF_MAX_ITEMS, "edge count"},
        {c->size, (uint64_t)1 << 53, "size"},
    };
    for (size_t i = 0; i < HF_COUNT(bounds); i++)
        if (row[bounds[i].column] >= bounds[i].limit)
            return hf_fail(err, HF_MALFORMED, position + bounds[i].column,
                           "a node's %s, %" PRId64 ", is out of range", bounds[i].what,
                           (int64_t)row[bounds[i].column]);
    return HF_OK;
}

static void store_wide_numbers(columns *c, uint32_t node, const uint64_t *row)
{
    pthread_mutex_lock(&c->lock);
    hf_wide_set(&c->reader->graph->id, node, row[c->id]);
    hf_wide_set(&c->reader->graph->size, node, row[c->size]);
    pthread_mutex_unlock(&c->lock);
}

static hf_status store_nodes(void *context, uint64_t first, const uint64_t *values, size_t count,
                             hf_error *err)
{
    columns *c = context;
    hf_graph *graph = c->reader->graph;
    const hf_indexes types = c->reader->schema.node_types;
    uint64_t last_string = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *row = values + i * c->width;
        uint32_t node = (uint32_t)(first + i);
        graph->id.narrow[node] = (uint32_t)row[c->id];
        graph->size.narrow[node] = (uint32_t)row[c->size];
        if (row[c->type] >= types.count ||
            (row[c->name] | row[c->edge_count] | row[c->size]) >= HF_MAX_ITEMS ||
            row[c->id] >= HF_WIDE_ESCAPE) {
            if (check_node(c, row, i * c->width, err) != HF_OK)
                return HF_MALFORMED;
            store_wide_numbers(c, node, row);
        }
        graph->type[node] = (uint16_t)types.items[row[c->type]];
        graph->name[node] = (uint32_t)row[c->name];
        graph->first_edge[node + 1] = (uint32_t)row[c->edge_count]; /* summed later */
        last_string = HF_MAX(last_string, row[c->name]);
    }
    for (size_t i = 0; c->detachedness != HF_NONE && i < count; i++)
        graph->detachedness[first + i] = values[i * c->width + c->detachedness] & 3;
    for (size_t i = 0; c->trace != HF_NONE && i < count; i++)
        graph->trace[first + i] = (uint32_t)values[i * c->width + c->trace];
    note_strings_used(c, last_string + 1);
    return HF_OK;
}

static void resize_edges(const columns *c, size_t count)
{
    HF_RESIZE(c->reader->graph->edge, count);
    HF_RESIZE(c->reader->graph->edge_name, count);
}

static uint64_t reserve_edges(void *context, uint64_t needed)
{
    size_t capacity = choose_capacity(context, needed);
    resize_edges(context, capacity);
    return capacity;
}

static hf_status fail_edge(const columns *c, const uint64_t *row, uint64_t position, hf_error *err)
{
    const hf_reader *reader = c->reader;
    uint32_t node_width = hf_schema_width(&reader->schema, HF_NODES);
    uint64_t target = row[c->target];
    if (row[c->type] >= reader->schema.edge_types.count)
        return hf_fail(err, HF_MALFORMED, position + c->type,
                       "an edge's type, %" PRId64 ", is out of range", (int64_t)row[c->type]);
    if (target / node_width >= reader->graph->node_count)
        return hf_fail(err, HF_MALFORMED, position + c->target,
                       "an edge points to node %" PRIu64 ", but there are only %" PRIu32,
                       target / node_width, reader->graph->node_count);
    return hf_fail(err, HF_MALFORMED, position + c->target,
                   "an edge points to %" PRIu64 ", which is not the start of a node", target);
}

static hf_status store_edges(void *context, uint64_t first, const uint64_t *values, size_t count,
                             hf_error *err)
{
    columns *c = context;
    const hf_graph *graph = c->reader->graph;
    const hf_indexes types = c->reader->schema.edge_types;
    const uint64_t node_count = graph->node_count;
    const uint64_t node_width = hf_schema_width(&c->reader->schema, HF_NODES);
    /* A product with this divides exactly, for every multiple of the width that names a node. */
    const uint64_t reciprocal = ((uint64_t)1 << 35) / node_width + 1;
    const size_t width = c->width;
    const uint64_t *type_at = values + c->type;
    const uint64_t *name_at = values + c->name;
    const uint64_t *target_at = values + c->target;
    uint32_t *edges = graph->edge + first;
    uint32_t *names = graph->edge_name + first;
    uint64_t last_string = 0;
    for (size_t i = 0, at = 0; i < count; i++, at += width) {
        uint64_t target = target_at[at] * reciprocal >> 35;
        if (type_at[at] >= types.count || target >= node_count ||
            target * node_width != target_at[at])
            return fail_edge(c, values + at, at, err);
        uint32_t type = types.items[type_at[at]];
        edges[i] = type << HF_NODE_BITS | (uint32_t)target;
        names[i] = (uint32_t)name_at[at]; /* which also undoes V8's negative indexes */
        uint64_t string = name_at[at] & ((uint64_t)hf_edge_type_has_index(type) - 1);
        last_string = HF_MAX(last_string, string);
    }
    note_strings_used(c, HF_MIN(last_string, HF_MAX_ITEMS) + 1);
    return HF_OK;
}

uint32_t hf_read_rows(hf_reader *reader, hf_array_name name, hf_row_sink sink)
{
    hf_file_array *array = &reader->arrays[name];
    if (!hf_json_ok(reader->json))
        return 0;
    sink.name = hf_array_key(name);
    sink.width = hf_schema_width(&reader->schema, name);
    uint64_t count = array->deferred
                         ? hf_integers_to_rows(reader->json, &array->integers, array->offset, &sink)
                         : hf_json_rows(reader->json, &sink);
    array->complete = hf_json_ok(reader->json);
    return (uint32_t)count;
}

static uint32_t read_rows(columns *c, hf_array_name name, hf_row_sink sink)
{
    c->width = hf_schema_width(&c->reader->schema, name);
    sink.context = c;
    pthread_mutex_init(&c->lock, NULL);
    uint32_t count = hf_read_rows(c->reader, name, sink);
    pthread_mutex_destroy(&c->lock);
    return count;
}

void hf_read_nodes(hf_reader *reader)
{
    const hf_schema *schema = &reader->schema;
    columns c = {.reader = reader, .hint = schema->node_count_hint};
    c.type = hf_schema_require(schema, HF_NODES, "type", reader->json);
    c.name = hf_schema_require(schema, HF_NODES, "name", reader->json);
    c.id = hf_schema_require(schema, HF_NODES, "id", reader->json);
    c.size = hf_schema_require(schema, HF_NODES, "self_size", reader->json);
    c.edge_count = hf_schema_require(schema, HF_NODES, "edge_count", reader->json);
    c.trace = hf_schema_find(schema, HF_NODES, "trace_node_id");
    c.detachedness = hf_schema_find(schema, HF_NODES, "detachedness");
    hf_row_sink sink = {.max_rows = HF_MAX_NODES, .reserve = reserve_nodes, .store = store_nodes};
    reader->graph->node_count = read_rows(&c, HF_NODES, sink);
    if (reader->arrays[HF_NODES].complete)
        resize_nodes(&c, reader->graph->node_count);
}

void hf_read_edges(hf_reader *reader)
{
    const hf_schema *schema = &reader->schema;
    columns c = {.reader = reader, .hint = schema->edge_count_hint};
    c.type = hf_schema_require(schema, HF_EDGES, "type", reader->json);
    c.name = hf_schema_require(schema, HF_EDGES, "name_or_index", reader->json);
    c.target = hf_schema_require(schema, HF_EDGES, "to_node", reader->json);
    hf_row_sink sink = {.max_rows = HF_MAX_ITEMS, .reserve = reserve_edges, .store = store_edges};
    reader->graph->edge_count = read_rows(&c, HF_EDGES, sink);
    if (reader->arrays[HF_EDGES].complete)
        resize_edges(&c, reader->graph->edge_count);
}
