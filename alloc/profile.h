/*
 * A weighted tree of stacks. Every importer and every view of a heap produces one, and every
 * flamegraph is drawn from one.
 */
#ifndef HF_ALLOC_PROFILE_H
#define HF_ALLOC_PROFILE_H

#include "alloc/frame.h"
#include "base/pair_map.h"
#include "base/strings.h"
#include "base/units.h"

typedef struct {
    char *name;
    hf_unit unit;
    int64_t *self; /* per node, without its children */
} hf_metric;

enum { HF_EXAMPLE_COUNT = 3 };

/* What a view of a heap knows about a node besides its weight. None of it is identity. */
typedef struct {
    uint32_t object_count;  /* objects that the frame's label names */
    bool shared;            /* some are also held from outside this frame's holder */
    bool recursive;         /* deeper objects of the same kind are folded into it */
    int64_t retained_bytes; /* freed if those objects went away */
    uint32_t namesake;      /* 0 until hf_note_namesakes */
    uint32_t example_count;
    uint64_t example_ids[HF_EXAMPLE_COUNT];
} hf_heap_note;

#define HF_ROOT 0

typedef struct {
    /* Nodes. The root is first and is its own parent; every other node follows its parent. */
    uint32_t node_count;
    uint32_t *parent;
    uint32_t *frame;
    hf_heap_note *notes; /* NULL unless this is a view of a heap */

    HF_ARRAY(hf_metric) metrics;
    uint32_t default_metric;
    const char *caveat; /* static text for the reader, such as that the stacks are estimated */
    bool overflowed;    /* the weights do not fit 63 bits: the profile must be refused */

    /* Private. */
    size_t node_capacity;
    hf_strings strings, frames;
    hf_pair_map children;
    HF_ARRAY(uint64_t) magnitudes;
} hf_profile;

/* A profile with only its root, named "all", and no metric. */
hf_profile *hf_profile_new(void);
void hf_profile_free(hf_profile *profile);

/* The index of the metric with this name, which is added if it is new. */
uint32_t hf_profile_add_metric(hf_profile *profile, hf_text name, hf_unit unit);

/* The index of the metric with this name, or HF_NONE. */
uint32_t hf_profile_find_metric(const hf_profile *profile, hf_text name);

/* Gives every node a zeroed note. */
void hf_profile_enable_notes(hf_profile *profile);

/*
 * The index of the equal frame, which is added if it is new. Its texts must not be the profile's.
 */
uint32_t hf_profile_intern(hf_profile *profile, hf_frame frame);
uint32_t hf_profile_frame_count(const hf_profile *profile);

/* Its texts are valid until the next frame is interned. */
hf_frame hf_profile_frame(const hf_profile *profile, uint32_t frame);

/* Equal for frames with equal names, and below the count of the profile's strings. */
uint32_t hf_profile_name_number(const hf_profile *profile, uint32_t frame);

static inline hf_frame hf_profile_node_frame(const hf_profile *profile, uint32_t node)
{
    return hf_profile_frame(profile, profile->frame[node]);
}

/* The child of `parent` with this frame, which is added if it is new. That moves the columns. */
uint32_t hf_profile_child(hf_profile *profile, uint32_t parent, uint32_t frame);

/* Adds weight to a node. Unless `overflowed` gets set, no sum of a metric's weights overflows. */
void hf_profile_add(hf_profile *profile, uint32_t metric, uint32_t node, int64_t weight);

/* Each node's weight with its descendants'. The caller frees it. */
int64_t *hf_profile_totals(const hf_profile *profile, uint32_t metric);
int64_t hf_profile_total(const hf_profile *profile, uint32_t metric);

#endif
