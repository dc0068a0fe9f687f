/* A segment tree in hash tables, so that adding and finding both take logarithmic time. */
#include "alloc/code_map.h"

void hf_code_map_clear(hf_code_map *map)
{
    for (size_t level = 0; level < HF_COUNT(map->blocks); level++)
        hf_map_clear(&map->blocks[level]);
    hf_free(map->ranges.items);
    *map = (hf_code_map){0};
}

void hf_code_map_add(hf_code_map *map, hf_code_range range)
{
    uint64_t low = range.start;
    uint64_t high = low + HF_MIN(range.size, UINT64_MAX - low);
    for (hf_map *level = map->blocks; low < high; level++, low /= 2, high /= 2) {
        if (low % 2)
            hf_map_put(level, low++, map->ranges.count);
        if (high % 2)
            hf_map_put(level, --high, map->ranges.count);
    }
    HF_PUSH(&map->ranges, range);
}

hf_code_range hf_code_map_find(const hf_code_map *map, uint64_t address)
{
    uint64_t after_latest = 0;
    for (size_t level = 0; level < HF_COUNT(map->blocks) && address != UINT64_MAX; level++) {
        uint64_t after = hf_map_get(&map->blocks[level], address >> level) + 1; /* 0 if absent */
        after_latest = HF_MAX(after_latest, after);
    }
    return after_latest ? map->ranges.items[after_latest - 1] : (hf_code_range){.value = HF_NONE};
}
