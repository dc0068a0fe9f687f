/* The table of classes, largest retained size first. */
#ifndef HF_HEAPSNAP_QUERIES_CLASSES_H
#define HF_HEAPSNAP_QUERIES_CLASSES_H

#include "heapsnap/heap.h"

typedef struct {
    int64_t count, shallow_bytes;
    hf_retained_sum retained; /* zero unless the heap has its dominators */
} hf_class_total;

/* Per class. As in DevTools, objects of size 0 are left out. The caller frees it. */
hf_class_total *hf_class_totals(hf_heap *heap);

/*
 * At most `limit` rows: name, location, count, shallow_bytes, retained_bytes. It counts the
 * members, or all objects if that is NULL.
 */
hf_table *hf_class_table(hf_heap *heap, const hf_bits *members, size_t limit);

/* The same for all objects, and the class of each row. The caller frees the items. */
hf_table *hf_class_table_with_rows(hf_indexes *rows, hf_heap *heap, size_t limit);

#endif
