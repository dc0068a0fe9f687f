/* Turns "locations" into a site for each node, and finds the names of their scripts. */
#include "heapsnap/read/reader.h"

#include <inttypes.h>

typedef struct {
    hf_graph *graph;
    hf_map scripts; /* by script id */
    hf_map sites;   /* by script and position */
    hf_map positions;
} site_index;

static uint32_t script_with_id(site_index *index, uint64_t id)
{
    uint64_t *script = hf_map_slot(&index->scripts, (uint32_t)id);
    if (*script == HF_MAP_ABSENT) {
        *script = index->graph->scripts.count;
        HF_PUSH(&index->graph->scripts, (hf_script){HF_NONE, HF_NONE, (uint32_t)id});
    }
    return (uint32_t)*script;
}

static uint32_t site_at(site_index *index, uint32_t script, uint64_t line, uint64_t column)
{
    hf_site site = {script, (uint32_t)(line + 1) & INT32_MAX, (uint32_t)(column + 1) & INT32_MAX};
    uint64_t *position = hf_map_slot(&index->positions, hf_pair(site.line, site.column));
    if (*position == HF_MAP_ABSENT)
        *position = index->positions.count;
    uint64_t *found = hf_map_slot(&index->sites, hf_pair(script, (uint32_t)*position));
    if (*found == HF_MAP_ABSENT) {
        *found = index->graph->sites.count;
        HF_PUSH(&index->graph->sites, site);
    }
    return (uint32_t)*found;
}

static hf_status place_nodes(hf_reader *reader, site_index *index, hf_error *err)
{
    const hf_schema *schema = &reader->schema;
    const hf_file_array *array = &reader->arrays[HF_LOCATIONS];
    hf_graph *graph = reader->graph;
    uint32_t width = hf_schema_width(schema, HF_LOCATIONS);
    uint32_t node_width = hf_schema_width(schema, HF_NODES);
    uint32_t object = hf_schema_find(schema, HF_LOCATIONS, "object_index");
    uint32_t script_id = hf_schema_find(schema, HF_LOCATIONS, "script_id");
    uint32_t script_object = hf_schema_find(schema, HF_LOCATIONS, "script_object_index");
    uint32_t line = hf_schema_find(schema, HF_LOCATIONS, "line");
    uint32_t column = hf_schema_find(schema, HF_LOCATIONS, "column");
    if ((object | script_id | line | column) == HF_NONE || array->integers.count % width)
        return hf_fail(err, HF_MALFORMED, array->offset,
                       "\"locations\" does not fit the header's \"location_fields\"");

    for (size_t at = 0; at < array->integers.count; at += width) {
        const uint64_t *row = array->integers.items + at;
        uint64_t node = row[object] / node_width;
        if (node >= graph->node_count)
            return hf_fail(err, HF_MALFORMED, array->offset,
                           "a location is for node %" PRIu64 ", but there are only %" PRIu32, node,
                           graph->node_count);
        uint32_t script = script_with_id(index, row[script_id]);
        graph->site[node] = site_at(index, script, row[line], row[column]);
        uint32_t *script_node = &graph->scripts.items[script].node;
        if (*script_node == HF_NONE && graph->type[node] == HF_NODE_CLOSURE)
            *script_node =
                hf_script_of_shared(graph, hf_field(graph, (uint32_t)node, HF_WORD_SHARED));
        if (*script_node == HF_NONE && script_object != HF_NONE &&
            row[script_object] / node_width < graph->node_count)
            *script_node = (uint32_t)(row[script_object] / node_width);
    }
    return HF_OK;
}

hf_status hf_resolve_locations(hf_reader *reader, hf_error *err)
{
    hf_graph *graph = reader->graph;
    graph->site = hf_new_indexes(graph->node_count);
    site_index index = {.graph = graph};
    hf_status status = HF_OK;
    if (reader->arrays[HF_LOCATIONS].integers.count)
        status = place_nodes(reader, &index, err);
    for (size_t i = 0; i < graph->scripts.count; i++) {
        hf_script *script = &graph->scripts.items[i];
        uint32_t name = hf_field(graph, script->node, HF_WORD_NAME);
        if (name != HF_NONE && graph->type[name] == HF_NODE_STRING)
            script->name = graph->name[name];
        else if (name != HF_NONE && hf_node_is_string(graph, name))
            script->name = graph->name[script->node]; /* V8 has joined a rope's pieces here */
    }
    hf_map_clear(&index.scripts);
    hf_map_clear(&index.sites);
    hf_map_clear(&index.positions);
    return status;
}
