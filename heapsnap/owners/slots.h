/* Where in its holder an object sits, as the program would write it. */
#ifndef HF_HEAPSNAP_OWNERS_SLOTS_H
#define HF_HEAPSNAP_OWNERS_SLOTS_H

#include "heapsnap/names/keys.h"
#include "heapsnap/owners/reach.h"

typedef struct {
    hf_slot_type type;
    uint32_t name; /* a string for variables and properties, else HF_NONE */
} hf_slot;

/* Remembers which objects and names are data. Zeroed, it is empty. */
typedef struct {
    hf_key_cache keys;
} hf_slot_cache;

void hf_slot_cache_clear(hf_slot_cache *cache);

/* The slot of a step's node, looking back through the stores and cells on the way. */
hf_slot hf_slot_of(hf_slot_cache *cache, const hf_reach *reach, uint32_t step);

/* The slot that one edge is, whatever path leads to its holder. */
hf_slot hf_slot_of_edge(hf_slot_cache *cache, const hf_program *program, uint32_t holder,
                        uint32_t edge);

/* The frame, in this slot. */
hf_frame hf_in_slot(hf_frame frame, const hf_graph *graph, hf_slot slot);

/* "name", ".name", "[]", "[key]" and so on; nothing for HF_SLOT_NONE. */
void hf_write_slot(hf_sink *out, const hf_graph *graph, hf_slot slot);

#endif
