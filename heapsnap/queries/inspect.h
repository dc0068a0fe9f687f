/* The tables that describe one object. The heap must have its owners, dominators and classes. */
#ifndef HF_HEAPSNAP_QUERIES_INSPECT_H
#define HF_HEAPSNAP_QUERIES_INSPECT_H

#include "heapsnap/heap.h"

typedef struct {
    const hf_heap *heap;
    uint32_t node;
    bool internals; /* include the engine's edges */
    size_t limit;   /* of each table's rows */
} hf_shown_object;

/* Its properties and elements, or the variables that a function has captured; largest first. */
hf_table *hf_field_table(hf_shown_object object);

/* What refers to it. */
hf_table *hf_retainer_table(hf_shown_object object);

/* The objects that every path to it goes through, nearest first. */
hf_table *hf_dominator_table(hf_shown_object object);

/* The stack that allocated it, innermost first; empty if none was recorded. */
hf_table *hf_stack_table(hf_shown_object object);

/* The keys and values of a Map, Set or WeakMap; empty for anything else. */
hf_table *hf_entry_table(hf_shown_object object);

#endif
