/* What each class gained and lost between two snapshots, as in DevTools' Comparison. */
#ifndef HF_HEAPSNAP_COMPARE_CLASS_DIFF_H
#define HF_HEAPSNAP_COMPARE_CLASS_DIFF_H

#include "heapsnap/heap.h"

/* What is kept of a heap, so that its graph can be freed before the other is read. */
typedef struct hf_class_census hf_class_census;

hf_class_census *hf_take_class_census(hf_heap *heap);
void hf_class_census_free(hf_class_census *census);

/*
 * At most `limit` of the classes that changed, most first. The older heap must have borrowed the
 * newer one's labels. Added and removed are null without `same_ids`.
 */
hf_table *hf_class_diff_table(const hf_class_census *older, const hf_class_census *newer,
                              bool same_ids, size_t limit);

#endif
