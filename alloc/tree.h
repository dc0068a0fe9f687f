/* The shape of a profile: how wide each node is, and which children it has. */
#ifndef HF_ALLOC_TREE_H
#define HF_ALLOC_TREE_H

#include "alloc/profile.h"
#include "base/sort.h"

/* What a flamegraph shows: one metric, or its change from another. */
typedef struct {
    uint32_t metric;
    uint32_t base; /* the metric that it is compared with, or HF_NONE */
} hf_measure;

/* The room that a node's own weight takes: its magnitude, or the larger of before and after. */
static inline int64_t hf_own_width(const hf_profile *profile, hf_measure measure, uint32_t node)
{
    int64_t after = profile->metrics.items[measure.metric].self[node];
    int64_t before = measure.base == HF_NONE ? 0 : profile->metrics.items[measure.base].self[node];
    return HF_MAX(HF_MAX(after, -after), HF_MAX(before, -before));
}

/* Each node's own width with its descendants'. The caller frees it. */
int64_t *hf_profile_widths(const hf_profile *profile, hf_measure measure);

/* The children of node n are nodes[first[n]] up to, and without, nodes[first[n + 1]]. */
typedef struct {
    uint32_t *first, *nodes;
} hf_children;

hf_children hf_children_sorted(const hf_profile *profile, hf_index_order *order,
                               const void *context);
void hf_children_clear(hf_children *children);

/* Per node: which of the siblings with its name it is, from 1, or 0 if there is no other. */
uint32_t *hf_namesake_numbers(const hf_profile *profile);

/* Puts those in the notes of a view of a heap, where they outlast its reshaping. */
void hf_note_namesakes(hf_profile *view);

/* A path cut down for display: from its package on, or else the file's name. */
hf_text hf_short_path(hf_text path);

/* Writes the name, then the location if there is one. Not escaped. */
void hf_frame_write(hf_sink *sink, hf_frame frame);

#endif
