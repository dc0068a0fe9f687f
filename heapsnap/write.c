#include "heapsnap/write.h"

#include "base/escape.h"
#include "base/row_writer.h"
#include "base/sort.h"

#include <inttypes.h>

/* The file has no types for the edges of WeakMaps' pairs. */
enum { PAIR_TYPES = HF_EDGE_FOREIGN - HF_EDGE_PAIR_KEY };

typedef struct {
    const hf_graph *graph;
    uint64_t node_width;
    bool has_script_nodes;
} layout;

static layout layout_of(const hf_graph *graph)
{
    enum { FIELDS_OF_EVERY_NODE = 5 };
    layout l = {graph, FIELDS_OF_EVERY_NODE, graph->scripts.count > 0};
    l.node_width += (graph->trace ? 1U : 0U) + (graph->detachedness ? 1U : 0U);
    for (size_t i = 0; i < graph->scripts.count; i++)
        l.has_script_nodes &= graph->scripts.items[i].node != HF_NONE;
    return l;
}

static void write_type_names(hf_sink *out, const hf_strings *strings, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        hf_sink_puts(out, i ? "," : "");
        hf_sink_json(out, hf_strings_get(strings, i));
    }
}

static void write_scope_fields(hf_sink *out)
{
    static const char *const lists[][1 + HF_SCOPE_WIDTH + 1] = {
        {"scope_fields", HF_SCOPE_FIELDS},
        {"scope_context_var_fields", HF_SCOPE_VARIABLE_FIELDS},
        {"scope_use_fields", HF_SCOPE_USE_FIELDS},
    };
    for (size_t list = 0; list < HF_COUNT(lists); list++) {
        hf_sink_printf(out, ",\"%s\":[", lists[list][0]);
        for (size_t i = 1; lists[list][i]; i++)
            hf_sink_printf(out, "%s\"%s\"", i > 1 ? "," : "", lists[list][i]);
        hf_sink_putc(out, ']');
    }
}

static void write_meta(hf_sink *out, const layout *l)
{
    const hf_graph *graph = l->graph;
    const hf_strings *edge_types = &graph->edge_type_names;
    hf_sink_printf(out,
                   "{\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\"%s%s],"
                   "\"node_types\":[[",
                   graph->trace ? ",\"trace_node_id\"" : "",
                   graph->detachedness ? ",\"detachedness\"" : "");
    write_type_names(out, &graph->node_type_names, 0, hf_strings_count(&graph->node_type_names));
    hf_sink_puts(out, "],\"string\"");
    for (uint64_t field = 2; field < l->node_width; field++)
        hf_sink_puts(out, ",\"number\"");
    hf_sink_puts(out,
                 "],\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],\"edge_types\":[[");
    write_type_names(out, edge_types, 0, HF_EDGE_PAIR_KEY);
    write_type_names(out, edge_types, HF_EDGE_FOREIGN, hf_strings_count(edge_types));
    hf_sink_printf(out,
                   "],\"string_or_number\",\"node\"],\"trace_function_info_fields\":"
                   "[\"function_id\",\"name\",\"script_name\",\"script_id\",\"line\",\"column\"],"
                   "\"trace_node_fields\":"
                   "[\"id\",\"function_info_index\",\"count\",\"size\",\"children\"],"
                   "\"sample_fields\":[\"timestamp_us\",\"last_assigned_id\"],"
                   "\"location_fields\":[\"object_index\",\"script_id\",%s\"line\",\"column\"]",
                   l->has_script_nodes ? "\"script_object_index\"," : "");
    if (graph->scope_tables.scopes.count)
        write_scope_fields(out);
    hf_sink_putc(out, '}');
}

static void write_header(hf_sink *out, const layout *l, const char *extra_member)
{
    const hf_graph *graph = l->graph;
    hf_sink_puts(out, "{\"meta\":");
    write_meta(out, l);
    hf_sink_printf(out,
                   ",\"node_count\":%" PRIu32 ",\"edge_count\":%" PRIu32
                   ",\"trace_function_count\":%zu,\"extra_native_bytes\":%" PRIu64,
                   graph->node_count, graph->edge_count, graph->trace_functions.count,
                   graph->extra_native_bytes);
    if (graph->root)
        hf_sink_printf(out, ",\"root_index\":%" PRIu64, graph->root * l->node_width);
    if (graph->is_direct)
        hf_sink_printf(out, ",\"" HF_CAPTURE_KEY "\":\"direct\",\"" HF_UNREACHED_KEY "\":%" PRIu64,
                       graph->unreached_bytes);
    if (graph->round)
        hf_sink_printf(out, ",\"" HF_ROUND_KEY "\":%" PRIu64, graph->round);
    if (extra_member)
        hf_sink_printf(out, ",%s", extra_member);
    hf_sink_putc(out, '}');
}

/* A stack's id is its index plus one, and 0 stands for none. */
static size_t node_row(uint64_t *row, const void *context, size_t index)
{
    const hf_graph *graph = ((const layout *)context)->graph;
    uint32_t node = (uint32_t)index;
    size_t width = 0;
    row[width++] = graph->type[node];
    row[width++] = graph->name[node];
    row[width++] = hf_node_id(graph, node);
    row[width++] = hf_wide_get(&graph->size, node);
    row[width++] = graph->first_edge[node + 1] - graph->first_edge[node];
    if (graph->trace)
        row[width++] = (uint32_t)(graph->trace[node] + 1);
    if (graph->detachedness)
        row[width++] = graph->detachedness[node];
    return width;
}

static size_t edge_row(uint64_t *row, const void *context, size_t edge)
{
    const layout *l = context;
    uint32_t type = hf_edge_type_of(l->graph, (uint32_t)edge);
    if (type >= HF_EDGE_PAIR_KEY)
        type = type >= HF_EDGE_FOREIGN ? type - PAIR_TYPES : HF_EDGE_INTERNAL;
    row[0] = type;
    row[1] = l->graph->edge_name[edge];
    row[2] = hf_edge_to(l->graph, (uint32_t)edge) * l->node_width;
    return 3;
}

static size_t function_row(uint64_t *row, const void *context, size_t index)
{
    hf_trace_function f = ((const layout *)context)->graph->trace_functions.items[index];
    const uint64_t fields[] = {index, f.name, f.script_name, 0, f.line, f.column};
    memcpy(row, fields, sizeof fields);
    return HF_COUNT(fields);
}

static size_t sample_row(uint64_t *row, const void *context, size_t index)
{
    hf_time_sample sample = ((const layout *)context)->graph->samples.items[index];
    row[0] = sample.microseconds;
    row[1] = sample.last_id;
    return 2;
}

static size_t location_row(uint64_t *row, const void *context, size_t node)
{
    const layout *l = context;
    if (l->graph->location[node] == HF_NONE)
        return 0;
    hf_location place = l->graph->locations.items[l->graph->location[node]];
    hf_script script = l->graph->scripts.items[place.script];
    size_t width = 0;
    row[width++] = node * l->node_width;
    row[width++] = script.id;
    if (l->has_script_nodes)
        row[width++] = script.node * l->node_width;
    row[width++] = place.line - 1;
    row[width++] = place.column - 1;
    return width;
}

/* Stacks are in the order of the file, so each one's parent is among those still open. */
static void write_trace_tree(hf_sink *out, const hf_graph *graph)
{
    hf_indexes open = {0};
    for (uint32_t i = 0; i < graph->traces.count; i++) {
        hf_trace trace = graph->traces.items[i];
        bool has_sibling = false;
        for (; open.count && HF_LAST(&open) != trace.parent; open.count--) {
            hf_sink_putc(out, ']');
            has_sibling = true;
        }
        hf_sink_printf(out, "%s%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",[",
                       has_sibling ? "," : "", i + 1, trace.function, trace.allocated_count,
                       trace.allocated_bytes);
        HF_PUSH(&open, i);
    }
    hf_sink_repeat(out, ']', open.count);
    hf_free(open.items);
}

static int by_index(const void *context, uint32_t a, uint32_t b)
{
    (void)context;
    return (a > b) - (a < b);
}

/* DevTools takes the file's last square bracket for the end of the strings, so this has none. */
static void write_lengths(hf_sink *out, const hf_graph *graph)
{
    hf_indexes nodes = {0};
    for (size_t i = 0; i < graph->lengths.capacity; i++)
        if (graph->lengths.entries[i].key < graph->node_count)
            HF_PUSH(&nodes, (uint32_t)graph->lengths.entries[i].key);
    hf_sort(nodes.items, nodes.count, by_index, NULL);
    for (size_t i = 0; i < nodes.count; i++)
        hf_sink_printf(out, "%s\"%" PRIu64 "\":%" PRIu32, i ? "," : ",\n\"" HF_LENGTHS_KEY "\":{",
                       hf_node_id(graph, nodes.items[i]),
                       hf_map_index(&graph->lengths, nodes.items[i]));
    if (nodes.count)
        hf_sink_putc(out, '}');
    hf_free(nodes.items);
}

/* A scope's id may be negative. Each `stride` numbers start with a node, unless that is 0. */
static void write_scope_table(hf_sink *out, const layout *l, const char *key, hf_indexes numbers,
                              size_t stride)
{
    hf_sink_printf(out, "],\n\"%s\":[", key);
    for (size_t i = 0; i < numbers.count; i++) {
        int64_t scale = stride && i % stride == 0 ? (int64_t)l->node_width : 1;
        hf_sink_printf(out, "%s%" PRId64, i ? "," : "", (int32_t)numbers.items[i] * scale);
    }
}

void hf_graph_write(hf_sink *out, const hf_graph *graph, const char *extra_member)
{
    layout l = layout_of(graph);
    hf_sink_puts(out, "{\"snapshot\":");
    write_header(out, &l, extra_member);
    hf_sink_puts(out, ",\n\"nodes\":[");
    hf_write_rows(out, graph->node_count, node_row, &l);
    hf_sink_puts(out, "],\n\"edges\":[");
    hf_write_rows(out, graph->edge_count, edge_row, &l);
    hf_sink_puts(out, "],\n\"trace_function_infos\":[");
    hf_write_rows(out, graph->trace_functions.count, function_row, &l);
    hf_sink_puts(out, "],\n\"trace_tree\":[");
    write_trace_tree(out, graph);
    hf_sink_puts(out, "],\n\"samples\":[");
    hf_write_rows(out, graph->samples.count, sample_row, &l);
    hf_sink_puts(out, "],\n\"locations\":[");
    hf_write_rows(out, graph->node_count, location_row, &l);
    if (graph->scope_tables.scopes.count) {
        write_scope_table(out, &l, "scopes", graph->scope_tables.scopes, HF_SCOPE_WIDTH);
        write_scope_table(out, &l, "scope_context_vars", graph->scope_tables.variables, 0);
        write_scope_table(out, &l, "scope_uses", graph->scope_tables.uses, 0);
    }
    hf_sink_puts(out, "],\n\"strings\":[");
    hf_write_string_rows(out, &graph->strings);
    hf_sink_putc(out, ']');
    write_lengths(out, graph);
    hf_sink_putc(out, '}');
}
