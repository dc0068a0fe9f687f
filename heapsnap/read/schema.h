/* The "snapshot" header, which says what each column of the file's arrays is. */
#ifndef HF_HEAPSNAP_READ_SCHEMA_H
#define HF_HEAPSNAP_READ_SCHEMA_H

#include "base/json.h"
#include "heapsnap/graph.h"

typedef enum {
    HF_NODES,
    HF_EDGES,
    HF_LOCATIONS,
    HF_TRACE_FUNCTIONS,
    HF_SAMPLES,
    HF_TRACE_TREE,
    HF_SCOPES,
    HF_SCOPE_VARIABLES,
    HF_SCOPE_USES,
    HF_ARRAY_COUNT,
} hf_array_name;

typedef struct {
    hf_strings fields[HF_ARRAY_COUNT];
    hf_indexes node_types, edge_types; /* from the file's numbers to ours */
    uint64_t node_count_hint, edge_count_hint, root_index;
} hf_schema;

/* The array's key in the file. */
const char *hf_array_key(hf_array_name array);

/* Also gives the graph its type names and its extra native bytes. */
void hf_schema_read(hf_schema *schema, hf_graph *graph, hf_json *json);
void hf_schema_clear(hf_schema *schema);

/* A column's position in its array's rows, or HF_NONE. */
uint32_t hf_schema_find(const hf_schema *schema, hf_array_name array, const char *field);

/* The same for a column that must be there: without it, this fails the reader and returns 0. */
uint32_t hf_schema_require(const hf_schema *schema, hf_array_name array, const char *field,
                           hf_json *json);

static inline uint32_t hf_schema_width(const hf_schema *schema, hf_array_name array)
{
    return hf_strings_count(&schema->fields[array]);
}

#endif
