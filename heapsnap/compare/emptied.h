/*
 * Collections whose size does not tell what they hold. V8 enlarges an array by half at a time, so
 * one that fills with nulls can keep its size for a long while. A WeakMap's table does not shrink
 * when its keys die, so its size shows only the most keys that it has had between two collections.
 */
#ifndef HF_HEAPSNAP_COMPARE_EMPTIED_H
#define HF_HEAPSNAP_COMPARE_EMPTIED_H

#include "heapsnap/heap.h"

/* How many of a node's elements are null or undefined; 0 unless those are many, and most. */
uint32_t hf_count_emptied_slots(const hf_graph *graph, uint32_t node);

typedef struct {
    uint32_t frame; /* of the owner tree */
    int64_t bytes;
} hf_spare_room;

typedef HF_ARRAY(hf_spare_room) hf_spare_rooms;

/* The room that each of them does not need. The heap has its owners. */
hf_spare_rooms hf_find_spare_room(const hf_heap *heap);

#endif
