#include "sourcemap/cache.h"

void hf_map_cache_clear(hf_map_cache *cache)
{
    for (size_t i = 0; i < cache->scripts.count; i++)
        hf_mapped_script_free(cache->scripts.items[i]);
    hf_free((void *)cache->scripts.items);
    hf_map_clear(&cache->numbers);
    *cache = (hf_map_cache){0};
}

hf_mapped_script *hf_map_cache_take(hf_map_cache *cache, uint64_t key)
{
    uint32_t number = cache ? hf_map_index(&cache->numbers, key) : HF_NONE;
    if (number == HF_NONE)
        return NULL;
    hf_mapped_script *script = cache->scripts.items[number];
    cache->scripts.items[number] = NULL;
    return script;
}

/* The heap that is being analyzed, and the next one, need several times what is in use now. */
static bool has_room(void)
{
    enum { ONE_IN = 4 };
    return !hf_memory_limit() || hf_memory_in_use() < hf_memory_limit() / ONE_IN;
}

void hf_map_cache_keep(hf_map_cache *cache, hf_mapped_script *script)
{
    if (!cache || !script || !has_room()) {
        hf_mapped_script_free(script);
        return;
    }
    hf_free(script->local_path); /* which depends on how the map was found */
    script->local_path = NULL;
    uint64_t *number = hf_map_slot(&cache->numbers, script->cache_key);
    if (*number == HF_MAP_ABSENT) {
        *number = cache->scripts.count;
        HF_PUSH(&cache->scripts, NULL);
    }
    hf_mapped_script_free(cache->scripts.items[*number]);
    cache->scripts.items[*number] = script;
}
