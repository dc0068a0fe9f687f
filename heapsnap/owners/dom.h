/* What a page's DOM nodes are called, and which element each belongs to. */
#ifndef HF_HEAPSNAP_OWNERS_DOM_H
#define HF_HEAPSNAP_OWNERS_DOM_H

#include "base/sink.h"
#include "heapsnap/owners/roles.h"

typedef struct {
    uint32_t node;
    uint32_t parent; /* an earlier item, or HF_NONE for the document's own child */
} hf_dom_node;

typedef HF_ARRAY(hf_dom_node) hf_dom_tree;

/* The nodes that are attached to the document, which may be HF_NONE. The caller frees the items. */
hf_dom_tree hf_find_dom_tree(const hf_graph *graph, const uint8_t *roles, uint32_t document);

/* An element's id, if it is one of the program's own names; else empty. */
hf_text hf_chosen_id_in(const hf_graph *graph, hf_text element_name);

static inline hf_text hf_element_id(const hf_graph *graph, uint32_t node)
{
    return hf_chosen_id_in(graph, hf_node_text(graph, node));
}

/* Writes "ul#audit-log" for an element that has such an id. */
void hf_write_element(hf_sink *out, const hf_graph *graph, uint32_t node);

#endif
