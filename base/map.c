#include "base/map.h"

void hf_map_clear(hf_map *map)
{
    hf_free(map->entries);
    *map = (hf_map){0};
}

void hf_map_expect(hf_map *map, size_t count)
{
    hf_map old = *map;
    if (count * 2 < old.capacity)
        return;
    for (map->capacity = 16; map->capacity <= count * 2;)
        map->capacity *= 2;
    map->entries = HF_NEW(hf_map_entry, map->capacity);
    memset(map->entries, 0xFF, map->capacity * sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key != HF_MAP_ABSENT)
            *hf_map_probe(map, old.entries[i].key) = old.entries[i];
    hf_free(old.entries);
}

uint64_t *hf_map_slot(hf_map *map, uint64_t key)
{
    if (map->count * 2 >= map->capacity)
        hf_map_expect(map, map->count);
    hf_map_entry *entry = hf_map_probe(map, key);
    if (entry->key == HF_MAP_ABSENT) {
        entry->key = key;
        map->count++;
    }
    return &entry->value;
}
