/* The nodes that stand for no object: the root, a node for each kind of root, and stack frames. */
#ifndef HF_DIRECT_GRAPH_ROOT_NODES_H
#define HF_DIRECT_GRAPH_ROOT_NODES_H

#include "direct/graph/edges.h"

/* How many there will be. They come before all others. */
uint32_t hf_count_root_nodes(const hf_locals *locals);

/* Fills in their columns, with a count of edges in `first_edge`, and lists their edges. */
void hf_make_root_nodes(hf_edge_list *out, hf_builder_thread *thread, const hf_roots *roots,
                        const hf_locals *locals);

#endif
