#include "base/pair_map.h"

/* A longer list takes more time to search than a hash table that is in the cache. */
enum { LONGEST_LIST = 6 };

void hf_pair_map_clear(hf_pair_map *map)
{
    hf_free(map->first.items);
    hf_free(map->entries.items);
    hf_map_clear(&map->hashed);
    *map = (hf_pair_map){0};
}

static void hash_list(hf_pair_map *map, uint32_t node)
{
    const hf_pair_map_entry *entries = map->entries.items;
    for (uint32_t at = map->first.items[node]; at != HF_NONE; at = entries[at].next)
        hf_map_put(&map->hashed, hf_pair(node, entries[at].key), entries[at].value);
    map->first.items[node] = HF_PAIR_MAP_HASHED;
}

void hf_pair_map_put(hf_pair_map *map, uint32_t node, uint32_t key, uint32_t value)
{
    while (map->first.count <= node)
        HF_PUSH(&map->first, HF_NONE);
    uint32_t first = map->first.items[node];
    if (first == HF_PAIR_MAP_HASHED) {
        hf_map_put(&map->hashed, hf_pair(node, key), value);
        return;
    }
    size_t length = 0;
    for (uint32_t at = first; at != HF_NONE; at = map->entries.items[at].next, length++) {
        if (map->entries.items[at].key == key) {
            map->entries.items[at].value = value;
            return;
        }
    }
    map->first.items[node] = (uint32_t)map->entries.count;
    HF_PUSH(&map->entries, (hf_pair_map_entry){key, value, first});
    if (length == LONGEST_LIST)
        hash_list(map, node);
}
