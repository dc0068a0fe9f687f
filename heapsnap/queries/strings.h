/* Strings that waste memory. The tables show their contents, unless the heap hides them. */
#ifndef HF_HEAPSNAP_QUERIES_STRINGS_H
#define HF_HEAPSNAP_QUERIES_STRINGS_H

#include "base/pattern.h"
#include "heapsnap/heap.h"

typedef struct {
    hf_table *table;
    int64_t bytes; /* wasted or pinned, over all rows and not only those shown */
} hf_string_report;

/* Equal strings, by the bytes that all but one take. With `match`, every string that matches. */
hf_string_report hf_duplicate_strings(hf_heap *heap, const hf_pattern *match, size_t limit);

/* Large strings that only their slices keep alive, by holder. */
hf_string_report hf_pinned_strings(hf_heap *heap, const hf_pattern *match, size_t limit);

#endif
