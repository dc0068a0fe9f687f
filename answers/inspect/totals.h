/* The opening of an answer about one snapshot. */
#ifndef HF_ANSWERS_INSPECT_TOTALS_H
#define HF_ANSWERS_INSPECT_TOTALS_H

#include "base/document.h"
#include "heapsnap/heap.h"

/* Adds the total, the counts and the categories, for people and for machines. */
void hf_add_totals(hf_document *out, hf_heap *heap);

#endif
