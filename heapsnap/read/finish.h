/* The steps that end every reader of heaps, whatever it read. */
#ifndef HF_HEAPSNAP_READ_FINISH_H
#define HF_HEAPSNAP_READ_FINISH_H

#include "base/error.h"
#include "heapsnap/graph.h"

/*
 * Checks that the columns agree with each other. It turns each node's count of edges, which is in
 * `first_edge` one row down, into its first edge, and it adds up the sizes. The offsets
 * say where the input has those parts, for an error.
 */
hf_status hf_graph_add_up(hf_graph *graph, uint64_t nodes_offset, uint64_t edges_offset,
                          hf_error *err);

/* Once the graph has its strings, this works out all that follows from them. */
void hf_graph_finish(hf_graph *graph, hf_warnings *warnings);

/* Lists V8's names for the types of nodes and edges. Other producers' are added after these. */
void hf_name_v8_types(hf_graph *graph);

#endif
