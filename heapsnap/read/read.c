/* Walks a snapshot's keys in whatever order they come, then checks that the parts agree. */
#include "heapsnap/read/read.h"

#include "base/json_sniff.h"
#include "base/json_strings.h"
#include "base/limits.h"
#include "base/phase.h"
#include "base/units.h"
#include "heapsnap/read/finish.h"
#include "heapsnap/read/reader.h"

#include <inttypes.h>
#include <stdio.h>

#define TAKE_IT_AGAIN                                                                              \
    "\nEither the copy is incomplete, or the process died while writing it, which takes several "  \
    "times the heap's size in memory. Copy it again, or take the snapshot while the heap is smaller."

bool hf_snapshot_sniff(hf_text head)
{
    static const char *const signs[][2] = {
        {"snapshot", "{"},   {"edges", "["},      {"nodes", "[0"},
        {"locations", "[0"}, {"trace_tree", "["}, {"strings", "[\""},
    };
    for (size_t i = 0; i < HF_COUNT(signs); i++)
        if (hf_json_head_has(head, signs[i][0], signs[i][1]))
            return true;
    return false;
}

static void read_strings(hf_reader *reader)
{
    hf_strings *strings = &reader->graph->strings;
    HF_RESERVE(&strings->ends, (size_t)HF_MIN(reader->strings_used, reader->graph->node_count));
    hf_json_strings(reader->json, strings);
    reader->has_strings = hf_json_ok(reader->json);
}

static void read_array(hf_reader *reader, hf_array_name name)
{
    hf_file_array *array = &reader->arrays[name];
    const hf_file_array *nodes = &reader->arrays[HF_NODES];
    if (array->complete)
        hf_json_fail(reader->json, "\"%s\" appears twice", hf_array_key(name));
    array->offset = hf_json_offset(reader->json);
    bool has_nodes = nodes->complete && !nodes->deferred;
    if (name == HF_NODES && reader->has_schema) {
        hf_read_nodes(reader);
    } else if (name == HF_EDGES && has_nodes) {
        hf_read_edges(reader);
    } else if (name == HF_LOCATIONS && has_nodes && hf_schema_width(&reader->schema, name)) {
        hf_read_locations(reader);
    } else {
        if (name == HF_TRACE_TREE)
            hf_defer_trace_tree(reader);
        else
            hf_json_integers(reader->json, hf_array_key(name), &array->integers);
        array->deferred = true;
        array->complete = hf_json_ok(reader->json);
    }
}

/* Under WebAssembly, refuses at once a heap that would run out of memory after half a minute. */
static void check_fit(hf_reader *reader)
{
    enum { BYTES_PER_NODE = 48, BYTES_PER_EDGE = 12 }; /* less than any analysis takes */
    uint64_t nodes = HF_MIN(reader->schema.node_count_hint, HF_MAX_ITEMS);
    uint64_t edges = HF_MIN(reader->schema.edge_count_hint, HF_MAX_ITEMS);
    bool counts_are_plausible = !reader->size_bound || nodes + edges < reader->size_bound;
    uint64_t least_bytes = nodes * BYTES_PER_NODE + edges * BYTES_PER_EDGE;
    if (!counts_are_plausible || least_bytes <= SIZE_MAX)
        return;
    hf_error err;
    hf_error_set(&err, HF_LIMIT, HF_NO_OFFSET,
                 "its %s objects need over %s of memory, and WebAssembly has only 4 GiB\n%s",
                 hf_count_text((int64_t)nodes).text, hf_bytes_text((int64_t)least_bytes).text,
                 HF_32_BIT_ADVICE);
    hf_json_fail_with(reader->json, &err);
}

static void read_member(hf_reader *reader, hf_text key)
{
    hf_array_name array = 0;
    while (array < HF_ARRAY_COUNT && !hf_text_is(key, hf_array_key(array)))
        array++;
    bool is_header = hf_text_is(key, "snapshot");
    bool is_strings = hf_text_is(key, "strings");
    if ((is_header && reader->has_schema) || (is_strings && reader->has_strings)) {
        hf_json_fail(reader->json, "\"%.*s\" appears twice", HF_TEXT_ARGS(key));
    } else if (is_header) {
        hf_schema_read(&reader->schema, reader->graph, reader->json);
        if (HF_HAS_32_BITS && hf_json_ok(reader->json))
            check_fit(reader);
        reader->has_schema = hf_json_ok(reader->json);
    } else if (is_strings) {
        hf_phase phase = hf_phase_begin("reading strings");
        read_strings(reader);
        hf_phase_end(phase);
    } else if (array < HF_ARRAY_COUNT) {
        read_array(reader, array);
    } else if (hf_text_is(key, HF_LENGTHS_KEY)) {
        hf_read_lengths(reader);
    } else {
        hf_json_skip(reader->json);
    }
}

static const char *missing_part(const hf_reader *reader)
{
    if (!reader->has_schema)
        return "snapshot";
    if (!reader->arrays[HF_NODES].complete)
        return "nodes";
    if (!reader->arrays[HF_EDGES].complete)
        return "edges";
    return reader->has_strings ? NULL : "strings";
}

/* Says how far a file got that is too short to salvage. */
static hf_status explain_truncation(const hf_reader *reader, hf_error *err)
{
    bool in_edges = reader->arrays[HF_NODES].complete;
    const char *part = in_edges ? "edges" : "nodes";
    int64_t read = in_edges ? reader->graph->edge_count : reader->graph->node_count;
    uint64_t hint = in_edges ? reader->schema.edge_count_hint : reader->schema.node_count_hint;
    if (!reader->has_schema)
        return hf_fail(err, HF_TRUNCATED, err->offset,
                       "the file is truncated before the end of its header" TAKE_IT_AGAIN);
    bool hint_is_sound = hint > (uint64_t)read && hint <= HF_MAX_ITEMS;
    return hf_fail(
        err, HF_TRUNCATED, err->offset,
        "the file is truncated after %s%s%s %s, so its graph is incomplete" TAKE_IT_AGAIN,
        hf_count_text(read).text, hint_is_sound ? " of its " : "",
        hint_is_sound ? hf_count_text((int64_t)hint).text : "", part);
}

static hf_status read_members(hf_reader *reader, hf_error *err)
{
    hf_json_enter_object(reader->json);
    for (hf_text key; hf_json_key(reader->json, &key);)
        read_member(reader, key);
    hf_status status = hf_json_finish(reader->json, err);
    const char *missing = missing_part(reader);
    if (status == HF_OK && missing)
        return hf_fail(err, HF_MALFORMED, hf_json_offset(reader->json),
                       "this is not a whole heap snapshot: it has no \"%s\"", missing);
    if (status != HF_TRUNCATED)
        return status;
    if (missing && strcmp(missing, "strings") != 0)
        return explain_truncation(reader, err);
    reader->graph->salvaged = true;
    hf_json_forgive(reader->json);
    return HF_OK;
}

static hf_status read_deferred_rows(hf_reader *reader, hf_error *err)
{
    if (reader->arrays[HF_NODES].deferred)
        hf_read_nodes(reader);
    if (reader->arrays[HF_EDGES].deferred)
        hf_read_edges(reader);
    if (reader->arrays[HF_LOCATIONS].integers.count)
        hf_read_locations(reader);
    return hf_json_ok(reader->json) ? HF_OK : hf_json_finish(reader->json, err);
}

static hf_status check_strings(hf_reader *reader, hf_warnings *warnings, hf_error *err)
{
    hf_graph *graph = reader->graph;
    uint32_t count = hf_strings_count(&graph->strings);
    /* A table has no string that nothing uses, bar a few. */
    uint64_t usable =
        (uint64_t)graph->node_count + graph->edge_count + 2 * graph->trace_functions.count + 1000;
    bool lost = graph->salvaged && !reader->has_strings;
    if (reader->strings_used > count && (!lost || reader->strings_used > usable))
        return hf_fail(err, HF_MALFORMED, reader->arrays[HF_NODES].offset,
                       "a name's index, %" PRIu64 ", is out of range: there are %" PRIu32
                       " strings",
                       reader->strings_used - 1, count);
    if (!graph->salvaged)
        return HF_OK;

    char name[32];
    for (uint64_t i = count; i < reader->strings_used; i++) {
        int length = snprintf(name, sizeof name, "(lost name %" PRIu64 ")", i);
        hf_strings_append(&graph->strings, (hf_text){name, (size_t)length});
    }
    hf_warn(warnings,
            "the snapshot is truncated after its edges, and %s of its %s names are missing\n"
            "The total and the object counts are exact. Classes, categories, holders and retained "
            "sizes may be off, since they depend on names.",
            hf_count_text(hf_strings_count(&graph->strings) - count).text,
            hf_count_text(hf_strings_count(&graph->strings)).text);
    return HF_OK;
}

static hf_status assemble(hf_reader *reader, hf_warnings *warnings, hf_error *err)
{
    hf_graph *graph = reader->graph;
    uint64_t root = reader->schema.root_index / hf_schema_width(&reader->schema, HF_NODES);
    graph->root = (uint32_t)HF_MIN(root, HF_NONE);
    hf_status status = read_deferred_rows(reader, err);
    if (status == HF_OK)
        status = hf_graph_add_up(graph, reader->arrays[HF_NODES].offset,
                                 reader->arrays[HF_EDGES].offset, err);
    if (status == HF_OK)
        status = hf_resolve_traces(reader, err);
    if (status == HF_OK)
        status = hf_resolve_scopes(reader, err);
    if (status == HF_OK)
        status = check_strings(reader, warnings, err);
    if (status != HF_OK)
        return status;
    hf_resolve_lengths(reader);
    hf_graph_finish(graph, warnings);
    return HF_OK;
}

hf_status hf_graph_read(hf_graph **out, hf_source *in, hf_warnings *warnings, hf_error *err)
{
    hf_reader reader = {.json = hf_json_open(in),
                        .graph = HF_NEW_ZEROED(hf_graph, 1),
                        .size_bound = hf_source_size_bound(in)};
    hf_phase phase = hf_phase_begin("reading");
    hf_status status = read_members(&reader, err);
    hf_phase_end(phase);
    phase = hf_phase_begin("checking");
    if (status == HF_OK)
        status = assemble(&reader, warnings, err);
    hf_phase_end(phase);

    for (size_t i = 0; i < HF_ARRAY_COUNT; i++)
        hf_free(reader.arrays[i].integers.items);
    hf_map_clear(&reader.lengths);
    hf_schema_clear(&reader.schema);
    hf_json_close(reader.json);
    if (status != HF_OK)
        hf_graph_free(reader.graph);
    *out = status == HF_OK ? reader.graph : NULL;
    return status;
}
