/* Finds what each name in a snapshot is: code, data, or the engine's own. */
#ifndef HF_REDACT_USES_H
#define HF_REDACT_USES_H

#include "heapsnap/graph.h"
#include "redact/redactor.h"

/* The hf_text_use of each node's name. The caller frees it. */
uint8_t *hf_find_node_uses(const hf_graph *graph);

/* For an edge that has a name. */
hf_text_use hf_edge_use(const hf_graph *graph, uint32_t edge, bool is_entry);

/* Interns the names of the functions and classes of JavaScript, Node and the browser. */
void hf_find_runtime_names(hf_strings *names, const hf_graph *graph);

#endif
