/* The words and fields for memory outside the heap. */
#ifndef HF_ANSWERS_SERIES_NATIVE_H
#define HF_ANSWERS_SERIES_NATIVE_H

#include "base/document.h"
#include "heapsnap/series/series.h"

/* Adds `native`, if there is a memory log. */
void hf_add_native_fields(hf_document *out, const hf_series *series);

/* What a clean verdict does not rule out. */
void hf_say_blind_spots(hf_document *out, const hf_series *series);

/* How many findings in the heap are larger than the one outside it; SIZE_MAX if there is none. */
size_t hf_rank_of_native(const hf_series *series);

/* Adds `outside_heap`, and says each kind, except a first one that grows and `has_finding`. */
void hf_add_outside(hf_document *out, const hf_outside *outside, bool has_finding);

#endif
