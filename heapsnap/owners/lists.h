/* Follows a doubly linked list from one end, to where the paths from its other end have got. */
#ifndef HF_HEAPSNAP_OWNERS_LISTS_H
#define HF_HEAPSNAP_OWNERS_LISTS_H

#include "heapsnap/graph.h"

typedef struct {
    const hf_graph *graph;
    const uint32_t *frame_of; /* per node; HF_NONE for those that have no frame yet */
    uint32_t steps_left;      /* of all walks together, so that no heap makes them slow */
} hf_list_walker;

/*
 * Goes on from the node that a property leads to, by properties of the same name, while each link
 * refers back to the one before. Returns the first frame on the way, or HF_NONE.
 */
uint32_t hf_frame_along_list(hf_list_walker *walker, uint32_t edge);

#endif
