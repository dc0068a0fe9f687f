/* Names the holders that changed without piling up: caches, lazy loads, churn, and what shrank. */
#ifndef HF_HEAPSNAP_LEAKS_CHANGES_H
#define HF_HEAPSNAP_LEAKS_CHANGES_H

#include "base/bits.h"
#include "heapsnap/compare/history.h"

/*
 * The holders in which `frames` moved by at least `floor_bytes`. One may be above another, and then
 * stands for the rest of what is in it. The caller frees the result.
 */
hf_indexes hf_find_changes(const hf_history *history, const hf_bits *frames, int64_t floor_bytes);

#endif
