/* Makes labels, and in the end turns them into the graph's strings. */
#ifndef HF_DIRECT_GRAPH_LABELS_H
#define HF_DIRECT_GRAPH_LABELS_H

#include "direct/graph/builder.h"

/* Adds the fixed names and the layout's. */
void hf_start_labels(hf_builder *builder);

hf_label hf_text_label(hf_builder *builder, hf_text text);

/* HF_NAME_EMPTY for an empty string, and for any other object. */
hf_label hf_string_label(hf_builder_thread *thread, hf_object string);

/* The name of a property, whose key is a string or a symbol, after a prefix such as "get ". */
hf_label hf_key_label(hf_builder_thread *thread, const char *prefix, hf_object key);

bool hf_is_private_symbol(const hf_layout *layout, hf_object symbol);

/*
 * Gives every node its string. This is the last use of the pages, and it releases them as the
 * strings grow. `text_bytes` and `text_count` are about what the heap's strings will take.
 */
void hf_resolve_node_labels(hf_builder *builder, uint64_t text_bytes, uint64_t text_count);

/* The string that an edge's label will become, or HF_NONE for an index, a number or a pair. */
static inline uint32_t hf_string_of_edge_label(const hf_graph *graph, uint32_t edge)
{
    hf_label label = graph->edge_name[edge];
    if (hf_edge_has_index(graph, edge))
        return HF_NONE;
    return hf_label_kind_of(label) == HF_LABEL_NODE     ? graph->name[label & HF_LABEL_MASK]
           : hf_label_kind_of(label) == HF_LABEL_STRING ? label
                                                        : HF_NONE;
}

/* Gives every edge its string. The nodes must have their ids, which the names of pairs quote. */
void hf_resolve_edge_labels(hf_builder *builder);

#endif
