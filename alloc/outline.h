/* Some levels of a profile as a list, in which each node is followed by its children. */
#ifndef HF_ALLOC_OUTLINE_H
#define HF_ALLOC_OUTLINE_H

#include "alloc/profile.h"

typedef struct {
    uint32_t node, level; /* from 1 */
} hf_outline_row;

typedef struct {
    HF_ARRAY(hf_outline_row) rows;
    bool hides_narrow; /* some node was under `least_width` */
} hf_outline;

typedef struct {
    const int64_t *widths; /* per node */
    uint32_t levels;
    int64_t least_width; /* below the first level */
} hf_outline_options;

/* Starts with `tops`. Siblings are listed widest first, without empty ones. Free `rows.items`. */
hf_outline hf_outline_of(const hf_profile *profile, const hf_indexes *tops,
                         hf_outline_options options);

#endif
