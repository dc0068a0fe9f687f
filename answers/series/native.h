/* The words and fields for memory outside the heap. */
#ifndef HF_ANSWERS_SERIES_NATIVE_H
#define HF_ANSWERS_SERIES_NATIVE_H

#include "answers/request.h"
#include "base/document.h"
#include "heapsnap/series/series.h"

/* Adds to `table` the finding of a series whose RSS keeps growing, and says what to try next. */
void hf_add_native_finding(hf_document *out, hf_table *table, const hf_request *request,
                           const hf_series *series, uint32_t series_index);

/* Adds `native`, which is null without a memory log. */
void hf_add_native_fields(hf_document *out, const hf_series *series);

/* What a clean verdict does not rule out. */
void hf_say_blind_spots(hf_document *out, const hf_series *series);

#endif
