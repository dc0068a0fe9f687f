/* Sorting of indexes, by a comparison that has a context. */
#ifndef HF_BASE_SORT_H
#define HF_BASE_SORT_H

#include "base/memory.h"

typedef int hf_index_order(const void *context, uint32_t a, uint32_t b);

/* An order for an array of int64_t. */
int hf_largest_first(const void *values, uint32_t a, uint32_t b);

/* Stable, and O(n log n) on any input. */
void hf_sort(uint32_t *indexes, size_t count, hf_index_order *order, const void *context);

/* The indexes from 0 to count - 1, sorted. The caller frees them. */
uint32_t *hf_sorted_range(size_t count, hf_index_order *order, const void *context);

/* Sorts the items of an HF_ARRAY. The order sees them where they were before. */
#define HF_SORT_ARRAY(array, order, context)                                                       \
    hf_sort_items((array)->items, (array)->count, sizeof *(array)->items, order, context)

void hf_sort_items(void *items, size_t count, size_t size, hf_index_order *order,
                   const void *context);

/* Moves what would be the first `wanted` after hf_sort to the front, and drops the others. */
void hf_sort_top(hf_indexes *indexes, size_t wanted, hf_index_order *order, const void *context);

#endif
