/* What lies at each address, where later ranges overwrite earlier ones as code space is reused. */
#ifndef HF_ALLOC_CODE_MAP_H
#define HF_ALLOC_CODE_MAP_H

#include "base/map.h"

typedef struct {
    uint64_t start, size;
    uint32_t value; /* the caller's; HF_NONE erases the range */
} hf_code_range;

/* Zeroed, it is empty. */
typedef struct {
    HF_ARRAY(hf_code_range) ranges;
    hf_map blocks[64]; /* by level: the latest range that covers an aligned 2^level bytes */
} hf_code_map;

void hf_code_map_clear(hf_code_map *map);
void hf_code_map_add(hf_code_map *map, hf_code_range range);

/* The latest range that holds the address. If there is none, its value is HF_NONE. */
hf_code_range hf_code_map_find(const hf_code_map *map, uint64_t address);

#endif
