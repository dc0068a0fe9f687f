/* The table of single objects, largest retained size first. */
#ifndef HF_HEAPSNAP_QUERIES_OBJECTS_H
#define HF_HEAPSNAP_QUERIES_OBJECTS_H

#include "base/pattern.h"
#include "heapsnap/heap.h"

/* Zeroed, it lets every node through. */
typedef struct {
    const char *class_name;
    const hf_pattern *name;
    bool detached;
    const hf_bits *among; /* may be NULL */
} hf_object_filter;

/*
 * At most `limit` rows: id, class, name, shallow_bytes, retained_bytes, distance, dominator,
 * and each of `fields`, which must pass hf_is_field_path, under a key that starts with a dot.
 * They are computed as they are read, so the heap must outlive the table.
 */
hf_table *hf_object_table(hf_heap *heap, hf_object_filter filter, const hf_names *fields,
                          size_t limit);

/* For hf_sort, with the heap as context: nodes by retained size, then id. */
int hf_by_retained_size(const void *heap, uint32_t a, uint32_t b);

#endif
