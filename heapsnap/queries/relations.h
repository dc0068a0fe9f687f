/*
 * A whole heap as tables that refer to each other; docs/sql.md describes them. Bun repeats ids, so
 * the keys are node numbers. Rows are computed as they are read: the heap must outlive the tables.
 */
#ifndef HF_HEAPSNAP_QUERIES_RELATIONS_H
#define HF_HEAPSNAP_QUERIES_RELATIONS_H

#include "base/table.h"
#include "heapsnap/heap.h"

/* Each is in the order of its first columns. The caller frees them. */
typedef struct {
    hf_table *objects, *edges, *holders, *totals;
} hf_relations;

hf_relations hf_heap_relations(hf_heap *heap);

#endif
