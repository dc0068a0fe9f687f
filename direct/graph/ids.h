/*
 * Gives objects ids that last from one read of a heap to the next, as V8's do: a new object gets a
 * higher id than all before it. We do not see objects move, so this is an estimate, in which
 * objects with equal contents and equal holders can be taken for each other.
 */
#ifndef HF_DIRECT_GRAPH_IDS_H
#define HF_DIRECT_GRAPH_IDS_H

#include "heapsnap/graph.h"

typedef struct {
    uint64_t address, content;
    uint16_t class;
    uint16_t place; /* a hash of the references that lead to it */
    uint32_t id;
} hf_known_object;

/* What one read leaves for the next. Zeroed, it is the state before the first. */
typedef struct {
    hf_known_object *objects;
    size_t count;
    uint32_t last_id;
} hf_id_memory;

void hf_id_memory_clear(hf_id_memory *memory);

/* Numbers the nodes in their order, from after `last_id`. The root's id is always 1. */
void hf_give_new_ids(hf_graph *graph, uint32_t last_id);

/*
 * The nodes must have their names, and the edges their labels. `data_hashes` stands for what each
 * object holds besides pointers. Heap objects must be in the order of their addresses.
 */
void hf_carry_ids(hf_graph *graph, hf_id_memory *memory, const uint64_t *addresses,
                  const uint32_t *data_hashes);

#endif
