/*
 * A map from a node and a key to an index, for trees in which most nodes have few keys. Those are
 * kept in short lists, which lie in the order of the nodes, where a hash table would scatter them.
 */
#ifndef HF_BASE_PAIR_MAP_H
#define HF_BASE_PAIR_MAP_H

#include "base/map.h"

typedef struct {
    uint32_t key, value;
    uint32_t next; /* in the node's list, or HF_NONE */
} hf_pair_map_entry;

/* Zeroed, it is empty. */
typedef struct {
    hf_indexes first; /* per node: its first entry, HF_NONE, or HF_PAIR_MAP_HASHED */
    HF_ARRAY(hf_pair_map_entry) entries;
    hf_map hashed; /* the keys of nodes that have too many for a list */
} hf_pair_map;

#define HF_PAIR_MAP_HASHED (HF_NONE - 1)

void hf_pair_map_clear(hf_pair_map *map);
void hf_pair_map_put(hf_pair_map *map, uint32_t node, uint32_t key, uint32_t value);

/* HF_NONE for a missing key. */
static inline uint32_t hf_pair_map_get(const hf_pair_map *map, uint32_t node, uint32_t key)
{
    uint32_t at = node < map->first.count ? map->first.items[node] : HF_NONE;
    if (at == HF_PAIR_MAP_HASHED)
        return hf_map_index(&map->hashed, hf_pair(node, key));
    for (; at != HF_NONE; at = map->entries.items[at].next)
        if (map->entries.items[at].key == key)
            return map->entries.items[at].value;
    return HF_NONE;
}

#endif
