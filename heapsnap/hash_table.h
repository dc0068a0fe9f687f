/* Reads the entries of a Map or a Set out of V8's hash table. */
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

#endif
