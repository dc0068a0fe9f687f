/* Keeps the maps that one file of a series used, since the next file mostly has the same scripts.
 */
#ifndef HF_SOURCEMAP_CACHE_H
#define HF_SOURCEMAP_CACHE_H

#include "sourcemap/script.h"

/* Zeroed, it is empty. Only one thread at a time may use it. */
typedef struct hf_map_cache {
    hf_map numbers;                       /* by a script's `cache_key` */
    HF_ARRAY(hf_mapped_script *) scripts; /* NULL for one that has been taken */
} hf_map_cache;

void hf_map_cache_clear(hf_map_cache *cache);

/* Hands over the script that has this key, or gives NULL. The cache may be NULL. */
hf_mapped_script *hf_map_cache_take(hf_map_cache *cache, uint64_t key);

/* Takes over the script, and frees it if memory is short. Either may be NULL. */
void hf_map_cache_keep(hf_map_cache *cache, hf_mapped_script *script);

#endif
