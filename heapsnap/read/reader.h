/* What the parts of the snapshot reader share. Failures go to the JSON reader, where they stick. */
#ifndef HF_HEAPSNAP_READ_READER_H
#define HF_HEAPSNAP_READ_READER_H

#include "base/rows.h"
#include "heapsnap/read/schema.h"

typedef struct {
    bool complete;
    uint64_t offset;
    bool deferred; /* it waits in `integers` for the rest of the file */
    hf_integers integers;
} hf_file_array;

typedef struct {
    hf_json *json;
    hf_graph *graph;
    hf_schema schema;
    bool has_schema, has_strings;
    uint64_t size_bound;
    hf_file_array arrays[HF_ARRAY_COUNT];
    uint64_t strings_used; /* one more than the highest string index met */
    hf_map lengths;        /* by id */
} hf_reader;

/* These read the array from the file, or from its integers if it was deferred. */
void hf_read_nodes(hf_reader *reader);
void hf_read_edges(hf_reader *reader);
void hf_read_locations(hf_reader *reader);

/* What those share. It fills in the sink's name and width, and returns how many rows it stored. */
uint32_t hf_read_rows(hf_reader *reader, hf_array_name name, hf_row_sink sink);

/* Reads "trace_tree" into its integers. */
void hf_defer_trace_tree(hf_reader *reader);

/* Finds the columns of a deferred array that has rows; all must be there. */
hf_status hf_find_columns(uint32_t *columns, const hf_reader *reader, hf_array_name name,
                          const char *const *fields, size_t count, hf_error *err);

/* Once the nodes are known, this turns the deferred arrays into the graph's tables of scopes. */
hf_status hf_resolve_scopes(hf_reader *reader, hf_error *err);

/* Once the nodes are known, this turns the deferred arrays into the graph's stacks. */
hf_status hf_resolve_traces(hf_reader *reader, hf_error *err);

/* The lengths wait in the reader until the nodes are known. */
void hf_read_lengths(hf_reader *reader);
void hf_resolve_lengths(hf_reader *reader);

/* Once the scripts and traces are known. */
void hf_decode_file_urls(hf_graph *graph);

#endif
