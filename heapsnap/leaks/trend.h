/* Whether a holder's growth is a leak: by what stays in it where ids tell, and else by its size. */
#ifndef HF_HEAPSNAP_LEAKS_TREND_H
#define HF_HEAPSNAP_LEAKS_TREND_H

#include "base/trend.h"
#include "heapsnap/compare/history.h"

/* Whether `bytes`, which are some or all of those in the frame and below it, are a leak's. */
bool hf_keeps_growing(const hf_history *history, uint32_t node, const int64_t *bytes,
                      int64_t floor);

/* Whether the objects that the frame names keep getting more. */
bool hf_gains_entries(const hf_history *history, uint32_t node);

/* Whether the frame's growth slowed because entries began to leave, as when a cache has filled. */
bool hf_has_begun_to_evict(const hf_history *history, uint32_t node);

/* Whether so few entries arrived lately that it may have been a warm-up, and no dip in traffic. */
bool hf_has_all_but_stopped(const hf_history *history, uint32_t node);

/* Whether ids show that what it keeps gaining is newly made, and has not just moved there. */
bool hf_gains_new_memory(const hf_history *history, uint32_t node);

#endif
