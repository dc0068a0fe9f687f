/* Who holds each node that several essential edges lead to. With one, its holder dominates it. */
#ifndef HF_HEAPSNAP_DEVTOOLS_PREDECESSORS_H
#define HF_HEAPSNAP_DEVTOOLS_PREDECESSORS_H

#include "heapsnap/graph.h"

enum { HF_EMPTY_LIST = 0 };

typedef struct {
    uint32_t *list_of; /* by node: where its list starts in `holders` */
    uint32_t *holders; /* the lists, each ended by HF_NONE */
    size_t length;
} hf_predecessors;

/* The caller frees the arrays. */
hf_predecessors hf_list_predecessors(const hf_graph *graph);

#endif
