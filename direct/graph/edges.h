/* The references of each object, named as V8's snapshot names them. */
#ifndef HF_DIRECT_GRAPH_EDGES_H
#define HF_DIRECT_GRAPH_EDGES_H

#include "direct/graph/builder.h"

typedef struct {
    uint32_t edge; /* as in the graph */
    hf_label name;
} hf_labelled_edge;

/* The first field that leads to one of V8's plain arrays names it, as "(object elements)". */
typedef struct {
    uint32_t node;
    const hf_field_rule *rule;
} hf_tagging;

/* The memory of an ArrayBuffer, which is outside the heap, and whose node is made later. */
typedef struct {
    size_t edge;
    uint64_t address, bytes;
} hf_buffer_memory;

typedef struct {
    HF_ARRAY(hf_labelled_edge) edges;
    HF_ARRAY(hf_tagging) taggings;
    HF_ARRAY(hf_buffer_memory) buffers;
} hf_edge_list;

/* It does nothing if the target is HF_NONE. `name` is an index for the edge types that have one. */
static inline void hf_add_edge(hf_edge_list *out, hf_edge_type type, hf_label name, uint32_t target)
{
    if (target != HF_NONE)
        HF_PUSH(&out->edges, (hf_labelled_edge){(uint32_t)type << HF_NODE_BITS | target, name});
}

/* `shape` is NULL unless it is a JavaScript object. */
void hf_add_edges_of(hf_edge_list *out, hf_builder_thread *thread, const hf_object *object,
                     uint64_t bytes, const hf_shape *shape);

void hf_edge_list_clear(hf_edge_list *list);

#endif
