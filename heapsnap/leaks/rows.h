/* Reads evidence out of a history. */
#ifndef HF_HEAPSNAP_LEAKS_ROWS_H
#define HF_HEAPSNAP_LEAKS_ROWS_H

#include "base/bits.h"
#include "heapsnap/compare/history.h"
#include "heapsnap/verdict/evidence.h"

/* Of a frame with all below it. Its entries are its own objects. It points into the history. */
hf_evidence_row hf_row_of_frame(const hf_history *history, uint32_t node);

/* Totals with descendants of the bytes in these frames alone. The caller frees them. */
hf_matrix *hf_bytes_in(const hf_history *history, const hf_bits *frames);

static inline void hf_add_values(int64_t *sums, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += values[i];
}

#endif
