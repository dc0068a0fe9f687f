/*
 * Arrays that are mostly nulls. V8 enlarges an array by half at a time, so its size can stay the
 * same for a long while as it fills. If it has no objects, only its number of slots shows the
 * growth.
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

/* The room past the last slot of each such array. The heap has its owners. */
hf_spare_rooms hf_find_spare_room(const hf_heap *heap);

#endif
