/* Makes the node and the edges of every live object, page by page, on several threads. */
#ifndef HF_DIRECT_GRAPH_NODES_H
#define HF_DIRECT_GRAPH_NODES_H

#include "direct/graph/builder.h"

/* What the objects add up to, for the checks and for the room that their texts need. */
typedef struct {
    uint64_t bytes, old_bytes;
    uint64_t
        unknown_bytes; /* of types that the layout does not know, and whose maps give no size */
    uint64_t overlap_bytes;
    uint64_t text_bytes, text_count;
    bool has_too_many_edges;
} hf_census;

/*
 * The objects must be marked, and are numbered here. This fills in all of the graph's columns but
 * the ids, with labels for names. The roots come first, and the memory of ArrayBuffers last.
 */
hf_status hf_make_nodes(hf_census *out, hf_builder *builder, const hf_roots *roots,
                        const hf_locals *locals, hf_traced *traced, hf_error *err);

#endif
