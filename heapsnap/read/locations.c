/* Turns "locations" into a location for each node. */
#include "heapsnap/read/reader.h"

#include "base/limits.h"

#include <inttypes.h>

typedef struct {
    hf_graph *graph;
    uint32_t width, node_width;
    uint32_t object, script_id, script_object, line, column; /* positions in a row */
    hf_map scripts;                                          /* by script id */
    hf_map locations;                                        /* by script and position */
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
    hf_location location = {script, (uint32_t)(line + 1) & INT32_MAX,
                            (uint32_t)(column + 1) & INT32_MAX};
    uint64_t *position = hf_map_slot(&index->positions, hf_pair(location.line, location.column));
    if (*position == HF_MAP_ABSENT)
        *position = index->positions.count;
    uint64_t *found = hf_map_slot(&index->locations, hf_pair(script, (uint32_t)*position));
    if (*found == HF_MAP_ABSENT) {
        *found = index->graph->locations.count;
        HF_PUSH(&index->graph->locations, location);
    }
    return (uint32_t)*found;
}

static uint64_t reserve_nothing(void *context, uint64_t row_count)
{
    (void)context;
    return row_count;
}

static hf_status place_nodes(void *context, uint64_t first, const uint64_t *values, size_t count,
                             hf_error *err)
{
    (void)first;
    site_index *index = context;
    hf_graph *graph = index->graph;
    for (size_t at = 0; at < count * index->width; at += index->width) {
        const uint64_t *row = values + at;
        uint64_t node = row[index->object] / index->node_width;
        if (node >= graph->node_count)
            return hf_fail(err, HF_MALFORMED, at + index->object,
                           "a location is for node %" PRIu64 ", but there are only %" PRIu32, node,
                           graph->node_count);
        uint32_t script = script_with_id(index, row[index->script_id]);
        graph->location[node] = site_at(index, script, row[index->line], row[index->column]);
        if (index->script_object != HF_NONE && graph->scripts.items[script].node == HF_NONE &&
            row[index->script_object] / index->node_width < graph->node_count)
            graph->scripts.items[script].node =
                (uint32_t)(row[index->script_object] / index->node_width);
    }
    return HF_OK;
}

void hf_read_locations(hf_reader *reader)
{
    const hf_schema *schema = &reader->schema;
    site_index index = {
        .graph = reader->graph,
        .width = hf_schema_width(schema, HF_LOCATIONS),
        .node_width = hf_schema_width(schema, HF_NODES),
        .object = hf_schema_require(schema, HF_LOCATIONS, "object_index", reader->json),
        .script_id = hf_schema_require(schema, HF_LOCATIONS, "script_id", reader->json),
        .script_object = hf_schema_find(schema, HF_LOCATIONS, "script_object_index"),
        .line = hf_schema_require(schema, HF_LOCATIONS, "line", reader->json),
        .column = hf_schema_require(schema, HF_LOCATIONS, "column", reader->json),
    };
    hf_free(reader->graph->location);
    reader->graph->location = hf_new_indexes(reader->graph->node_count);
    (void)hf_read_rows(reader, HF_LOCATIONS,
                       (hf_row_sink){.max_rows = HF_MAX_ITEMS,
                                     .reserve = reserve_nothing,
                                     .store = place_nodes,
                                     .context = &index,
                                     .in_order = true});
    hf_map_clear(&index.scripts);
    hf_map_clear(&index.locations);
    hf_map_clear(&index.positions);
}
