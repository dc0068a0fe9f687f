/* What holds a peak, in the words of the program: one paragraph and one row for each holder. */
#ifndef HF_ANSWERS_PEAK_HOLDERS_H
#define HF_ANSWERS_PEAK_HOLDERS_H

#include "base/document.h"
#include "heapsnap/leaks/finding.h"
#include "heapsnap/queries/suspects.h"

/* Zeroed, there are none. */
typedef struct {
    const hf_heap *heap;
    hf_table *suspects; /* as `overview` has them */
    hf_suspects frames; /* these two have one item for each of those */
    hf_findings findings;
    int64_t heap_bytes;
} hf_peak_holders;

/* The heap has its owners and dominators. `samples` may be NULL. The caller clears the result. */
hf_peak_holders hf_find_peak_holders(const hf_heap *heap, const hf_profile *samples,
                                     bool shows_strings);
void hf_peak_holders_clear(hf_peak_holders *holders);

/* The caller frees it. */
hf_table *hf_peak_holder_table(const hf_peak_holders *holders);

/* Adds the paragraphs for the rows of that table. */
void hf_say_peak_holders(hf_document *out, const hf_table *table, int64_t heap_bytes);

#endif
