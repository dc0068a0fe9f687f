/* Some levels of a profile as a list, in which each node is followed by its children. */
#ifndef HF_ALLOC_LEVELS_H
#define HF_ALLOC_LEVELS_H

#include "alloc/profile.h"

typedef struct {
    uint32_t node, level; /* from 1 */
} hf_level_row;

typedef struct {
    HF_ARRAY(hf_level_row) rows;
    bool hides_narrow; /* some node was under `least_width` */
} hf_levels;

typedef struct {
    const int64_t *widths; /* per node */
    uint32_t levels;
    int64_t least_width; /* below the first level */
} hf_level_options;

/* Starts with `tops`. Siblings are listed widest first, without empty ones. Free `rows.items`. */
hf_levels hf_list_levels(const hf_profile *profile, const hf_indexes *tops,
                         hf_level_options options);

#endif
