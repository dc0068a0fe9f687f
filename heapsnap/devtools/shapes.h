/* DevTools' names for plain objects, such as "{id, name}", from the properties that they share. */
#ifndef HF_HEAPSNAP_DEVTOOLS_SHAPES_H
#define HF_HEAPSNAP_DEVTOOLS_SHAPES_H

#include "heapsnap/graph.h"

/* The labels that are common enough to keep, commonest first. They outlive their graph. */
typedef struct {
    hf_strings labels;
    hf_strings property_names;
    hf_indexes properties;    /* of all labels in turn */
    hf_indexes property_ends; /* per label */
    bool as_devtools;         /* keys are hidden only for their spelling */
} hf_shape_labels;

void hf_shape_labels_clear(hf_shape_labels *labels);

static inline bool hf_is_plain_object(const hf_graph *graph, uint32_t node)
{
    return graph->type[node] == HF_NODE_OBJECT && hf_node_word(graph, node) == HF_WORD_OBJECT;
}

/*
 * Sets label_of[node] for each plain object, to a label or HF_NONE. The labels are chosen from
 * this graph, unless `chosen` says that *labels has another's already.
 */
void hf_label_plain_objects(uint32_t *label_of, const hf_graph *graph, hf_shape_labels *labels,
                            bool chosen);

#endif
