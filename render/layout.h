/* Where each frame of a flamegraph goes: under its parent, widest first. */
#ifndef HF_RENDER_LAYOUT_H
#define HF_RENDER_LAYOUT_H

#include "alloc/tree.h"

typedef struct {
    uint32_t node, depth;
    int64_t start, width;
} hf_box;

typedef struct {
    HF_ARRAY(hf_box) boxes; /* depth first, from the root; the caller frees the items */
    uint32_t max_depth;
} hf_layout;

/* Every node has a box, although some may have no width. */
hf_layout hf_lay_out(const hf_profile *profile, hf_measure measure);

#endif
