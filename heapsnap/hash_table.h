/* V8's hash tables: the entries of a Map or a Set, and the size of a WeakMap's table. */
#ifndef HF_HEAPSNAP_HASH_TABLE_H
#define HF_HEAPSNAP_HASH_TABLE_H

#include "heapsnap/owners/program.h"

/* Either is HF_NONE where V8 wrote no edge: for a small integer, true, false, null or undefined. */
typedef struct {
    uint32_t key, value;
} hf_entry;

typedef HF_ARRAY(hf_entry) hf_entries;

/* In the order that they were added. A Set has only values. The caller frees the items. */
hf_entries hf_read_table(const hf_program *program, uint32_t table, bool is_map);

/* V8 keeps a third of the slots vacant, and has a power of two of them, from four. */
static inline uint64_t hf_weak_table_slots(uint64_t entries)
{
    uint64_t slots = 4;
    while (slots < entries + entries / 2)
        slots *= 2;
    return slots;
}

#endif
