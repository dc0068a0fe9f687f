/* Where in its holder an object sits, as the program would write it. */
#ifndef HF_HEAPSNAP_OWNERS_SLOTS_H
#define HF_HEAPSNAP_OWNERS_SLOTS_H

#include "heapsnap/owners/reach.h"

typedef enum {
    HF_SLOT_NONE,
    HF_SLOT_VARIABLE,
    HF_SLOT_PROPERTY,
    HF_SLOT_MODULE_PROPERTY,
    HF_SLOT_ELEMENT, /* of an array, a Map or a Set */
    HF_SLOT_KEY,     /* a property whose name is data */
    HF_SLOT_WEAK_VALUE,
    HF_SLOT_BOUND,
    HF_SLOT_LOCAL,
    HF_SLOT_RESULT,
    HF_SLOT_SLICED,
    HF_SLOT_PIECE, /* of a rope */
} hf_slot_kind;

typedef struct {
    hf_slot_kind kind;
    uint32_t name; /* a string for variables and properties, else HF_NONE */
} hf_slot;

/* Remembers which objects and names are data. Zeroed, it is empty. */
typedef struct {
    hf_map dictionaries;
    uint8_t *key_verdicts;
} hf_slot_cache;

void hf_slot_cache_clear(hf_slot_cache *cache);

/* The slot of a step's node, looking back through the stores and cells on the way. */
hf_slot hf_slot_of(hf_slot_cache *cache, const hf_reach *reach, uint32_t step);

/* "name", ".name", "[]", "[key]" and so on; nothing for HF_SLOT_NONE. */
void hf_write_slot(hf_sink *out, const hf_graph *graph, hf_slot slot);

#define HF_KEY_SLOT "[key]"
#define HF_ELEMENT_SLOT "[]"
#define HF_WEAK_VALUE_SLOT "[WeakMap value]"
#define HF_LOCAL_SLOT "(local)"
#define HF_SLICED_SLOT "(sliced from)"

#endif
