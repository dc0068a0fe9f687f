/* Turns a timeline's allocation stacks and time samples into the graph's tables. */
#include "heapsnap/read/reader.h"

/* "trace_tree" nests, so its brackets are kept among its numbers until its columns are known. */
#define OPEN (UINT64_MAX - 1)
#define CLOSE UINT64_MAX

void hf_defer_trace_tree(hf_reader *reader)
{
    hf_json *json = reader->json;
    hf_integers *tokens = &reader->arrays[HF_TRACE_TREE].integers;
    for (size_t depth = hf_json_enter_array(json); depth > 0;) {
        if (!hf_json_item(json)) {
            depth--;
            HF_PUSH(tokens, CLOSE);
        } else if (hf_json_peek(json) == HF_JSON_ARRAY) {
            depth += hf_json_enter_array(json);
            HF_PUSH(tokens, OPEN);
        } else {
            HF_PUSH(tokens, (uint32_t)hf_json_integer(json));
        }
    }
    if (!hf_json_ok(json))
        tokens->count = 0;
}

static hf_status fail_array(const hf_reader *reader, hf_array_name name, const char *fault,
                            hf_error *err)
{
    return hf_fail(err, HF_MALFORMED, reader->arrays[name].offset, "\"%s\" %s", hf_array_key(name),
                   fault);
}

hf_status hf_find_columns(uint32_t *columns, const hf_reader *reader, hf_array_name name,
                          const char *const *fields, size_t count, hf_error *err)
{
    size_t length = reader->arrays[name].integers.count;
    bool fits = true;
    for (size_t i = 0; i < count; i++)
        fits &= (columns[i] = hf_schema_find(&reader->schema, name, fields[i])) != HF_NONE;
    if (name == HF_TRACE_TREE)
        fits |= length == 1;
    else
        fits = !length || (fits && length % hf_schema_width(&reader->schema, name) == 0);
    return fits || !length ? HF_OK
                           : fail_array(reader, name, "does not fit the header's fields", err);
}

static hf_status resolve_functions(hf_reader *reader, hf_error *err)
{
    static const char *const fields[] = {"name", "script_name", "line", "column"};
    uint32_t at[HF_COUNT(fields)];
    hf_status status =
        hf_find_columns(at, reader, HF_TRACE_FUNCTIONS, fields, HF_COUNT(fields), err);
    const hf_integers *rows = &reader->arrays[HF_TRACE_FUNCTIONS].integers;
    uint32_t width = hf_schema_width(&reader->schema, HF_TRACE_FUNCTIONS);
    for (size_t start = 0; status == HF_OK && start < rows->count; start += width) {
        const uint64_t *row = rows->items + start;
        uint64_t last_string = HF_MAX(row[at[0]], row[at[1]]);
        reader->strings_used = HF_MAX(reader->strings_used, HF_MIN(last_string, HF_NONE) + 1);
        HF_PUSH(&reader->graph->trace_functions,
                (hf_trace_function){(uint32_t)row[at[0]], (uint32_t)row[at[1]],
                                    (uint32_t)row[at[2]], (uint32_t)row[at[3]]});
    }
    return status;
}

static hf_status resolve_samples(hf_reader *reader, hf_error *err)
{
    static const char *const fields[] = {"timestamp_us", "last_assigned_id"};
    uint32_t at[HF_COUNT(fields)];
    hf_status status = hf_find_columns(at, reader, HF_SAMPLES, fields, HF_COUNT(fields), err);
    const hf_integers *rows = &reader->arrays[HF_SAMPLES].integers;
    uint32_t width = hf_schema_width(&reader->schema, HF_SAMPLES);
    for (size_t start = 0; status == HF_OK && start < rows->count; start += width)
        HF_PUSH(&reader->graph->samples,
                (hf_time_sample){rows->items[start + at[0]], rows->items[start + at[1]]});
    return status;
}

static bool is_number(uint64_t token)
{
    return token != OPEN && token != CLOSE;
}

/* A stack's numbers are followed by one array, which holds all its children's. */
static hf_status resolve_tree(hf_reader *reader, hf_map *by_id, hf_error *err)
{
    static const char *const fields[] = {"id", "function_info_index", "count", "size"};
    uint32_t at[HF_COUNT(fields)];
    hf_status status = hf_find_columns(at, reader, HF_TRACE_TREE, fields, HF_COUNT(fields), err);
    const hf_integers *tokens = &reader->arrays[HF_TRACE_TREE].integers;
    uint32_t width = hf_schema_width(&reader->schema, HF_TRACE_TREE);
    hf_graph *graph = reader->graph;
    uint32_t parent = 0;
    for (size_t next = 0; status == HF_OK && next < tokens->count;) {
        const uint64_t *row = tokens->items + next;
        if (*row == CLOSE) {
            parent = graph->traces.count ? graph->traces.items[parent].parent : 0;
            next++;
            continue;
        }
        uint32_t numbers = 0;
        while (is_number(row[numbers])) /* the last token is a CLOSE */
            numbers++;
        if (numbers + 1 != width || row[numbers] != OPEN)
            return fail_array(reader, HF_TRACE_TREE, "does not fit the header's fields", err);
        if (row[at[1]] >= graph->trace_functions.count)
            return fail_array(reader, HF_TRACE_TREE, "has a function index out of range", err);
        hf_map_put(by_id, (uint32_t)row[at[0]], graph->traces.count);
        HF_PUSH(&graph->traces, (hf_trace){parent, (uint32_t)row[at[1]], (uint32_t)row[at[2]],
                                           (uint32_t)row[at[3]]});
        parent = (uint32_t)graph->traces.count - 1;
        next += width;
    }
    return status;
}

hf_status hf_resolve_traces(hf_reader *reader, hf_error *err)
{
    hf_graph *graph = reader->graph;
    hf_map by_id = {0};
    hf_status status = resolve_functions(reader, err);
    if (status == HF_OK)
        status = resolve_samples(reader, err);
    if (status == HF_OK)
        status = resolve_tree(reader, &by_id, err);
    if (!graph->traces.count) {
        hf_free(graph->trace);
        graph->trace = NULL;
    }
    for (uint32_t node = 0; graph->trace && node < graph->node_count; node++)
        graph->trace[node] =
            graph->trace[node] ? hf_map_index(&by_id, graph->trace[node]) : HF_NONE;
    hf_map_clear(&by_id);
    return status;
}
