/* Reads a field of an object, as `object.options.paths[0]` would. */
#ifndef HF_HEAPSNAP_QUERIES_FIELDS_H
#define HF_HEAPSNAP_QUERIES_FIELDS_H

#include "heapsnap/graph.h"

/* Whether it is names and indexes, parted by dots or brackets, that need no escaping anywhere. */
bool hf_is_field_path(hf_text path);

/*
 * The value at the path, or HF_NONE: there is none, or V8 wrote no edge, as for a small integer.
 * A function's fields include the variables that it has captured.
 */
uint32_t hf_value_at(const hf_graph *graph, uint32_t node, hf_text path);

#endif
