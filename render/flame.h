/* Writes a profile as a flamegraph, or in a format that other viewers draw. */
#ifndef HF_RENDER_FLAME_H
#define HF_RENDER_FLAME_H

#include "alloc/tree.h"

typedef struct {
    const hf_profile *profile;
    hf_measure measure;
    const char *title;
    const char *remark; /* how the profile was reshaped; may be NULL */
} hf_flame;

typedef void hf_flame_writer(hf_sink *sink, const hf_flame *flame);

/* A picture that stands alone. It draws every node, so prune first. */
hf_flame_writer hf_write_svg;

/* A line for each stack, with two weights if it is a differential. */
hf_flame_writer hf_write_folded;

/* One profile for each metric, the chosen one first. */
hf_flame_writer hf_write_speedscope;

#endif
