/*
 * The live entries of WeakMaps and WeakSets. A direct read comes after no collection, so their
 * tables also hold entries whose keys are dead, and have grown for them.
 */
#ifndef HF_DIRECT_GRAPH_WEAK_TABLES_H
#define HF_DIRECT_GRAPH_WEAK_TABLES_H

#include "direct/graph/builder.h"

/* Lists the entries of these tables, which it sorts. The objects must have their numbers. */
void hf_list_weak_entries(hf_builder *builder, hf_words *tables);

/* The index of the first entry whose table is this node or a later one. */
size_t hf_first_entry_of_table(const hf_weak_entries *weak, uint32_t table);

/* The same in `by_key`, for a key. */
size_t hf_first_entry_of_key(const hf_weak_entries *weak, uint32_t key);

/* The size of a table that has only ever had this many entries. */
uint64_t hf_weak_table_bytes(const hf_layout *layout, uint64_t entries);

/* Adds a string for each entry, as V8 names its edges, and returns the index of the first. */
uint32_t hf_name_weak_entries(hf_builder *builder);

#endif
