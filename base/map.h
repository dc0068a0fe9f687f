/* A hash table from one 64-bit integer to another. Zeroed, it is empty. */
#ifndef HF_BASE_MAP_H
#define HF_BASE_MAP_H

#include "base/memory.h"

/* What a missing key gives; as an index, it is HF_NONE. It cannot be a key itself. */
#define HF_MAP_ABSENT UINT64_MAX

typedef struct {
    uint64_t key, value;
} hf_map_entry;

typedef struct {
    hf_map_entry *entries;
    size_t count, capacity;
} hf_map;

void hf_map_clear(hf_map *map);

/* Makes room for so many keys in all, which saves moving them as it grows. */
void hf_map_expect(hf_map *map, size_t count);

/* Where the key's value is kept, until the next insertion. A new one is HF_MAP_ABSENT. */
uint64_t *hf_map_slot(hf_map *map, uint64_t key);

/* Two indexes as one key. */
static inline uint64_t hf_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline uint64_t hf_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15U;
    return bits ^ bits >> 29;
}

/* The key's entry, or the empty one where it would go. The map must have capacity. */
static inline hf_map_entry *hf_map_probe(const hf_map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t at = hf_mix(key) & mask;
    while (map->entries[at].key != key && map->entries[at].key != HF_MAP_ABSENT)
        at = (at + 1) & mask;
    return &map->entries[at];
}

static inline uint64_t hf_map_get(const hf_map *map, uint64_t key)
{
    return map->count ? hf_map_probe(map, key)->value : HF_MAP_ABSENT;
}

static inline uint32_t hf_map_index(const hf_map *map, uint64_t key)
{
    return (uint32_t)hf_map_get(map, key);
}

static inline bool hf_map_has(const hf_map *map, uint64_t key)
{
    return hf_map_get(map, key) != HF_MAP_ABSENT;
}

static inline void hf_map_put(hf_map *map, uint64_t key, uint64_t value)
{
    *hf_map_slot(map, key) = value;
}

/* Adds to the key's value, which starts at 0, and returns the sum. */
static inline uint64_t hf_map_add(hf_map *map, uint64_t key, uint64_t amount)
{
    uint64_t *slot = hf_map_slot(map, key);
    return *slot = (*slot == HF_MAP_ABSENT ? 0 : *slot) + amount;
}

#endif
