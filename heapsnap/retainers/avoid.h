/* What would still be held, and how, without some references. */
#ifndef HF_HEAPSNAP_RETAINERS_AVOID_H
#define HF_HEAPSNAP_RETAINERS_AVOID_H

#include "base/pattern.h"
#include "heapsnap/heap.h"

typedef struct {
    hf_bits *nodes, *edges;
    bool any_matched;
} hf_cuts;

/*
 * Searches without the variables, properties, classes, functions and files whose name matches.
 * The caller frees the reach's steps and the two sets in *cuts.
 */
hf_reach hf_search_avoiding(hf_cuts *cuts, const hf_heap *heap, const hf_pattern *avoid);

#endif
