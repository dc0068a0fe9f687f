/*
 * Keeps layouts, and the reasons for refusing binaries, in the user's cache folder. Nothing here
 * fails: without a cache, or with a damaged one, a layout is learned again.
 */
#ifndef HF_DIRECT_LEARN_CACHE_H
#define HF_DIRECT_LEARN_CACHE_H

#include "direct/layout/layout.h"

/* The caller frees what these return, which is NULL if the cache has nothing that it can use. */
hf_layout *hf_cached_layout(const hf_build_id *id);
char *hf_cached_refusal(const hf_build_id *id);

void hf_cache_layout(const hf_layout *layout);
void hf_cache_refusal(const hf_build_id *id, const char *reason);

#endif
