/* A tree of holders with their sizes, in one snapshot or in several: what blame is judged from. */
#ifndef HF_HEAPSNAP_BLAME_SIZE_TREE_H
#define HF_HEAPSNAP_BLAME_SIZE_TREE_H

#include "alloc/tree.h"
#include "base/matrix.h"
#include "base/trend.h"

typedef struct {
    const hf_profile *tree;
    size_t count; /* of snapshots. With one, all that it has counts as gained */
    /* By frame and snapshot: bytes with descendants, and the objects that a frame names. */
    const hf_matrix *bytes, *objects;
    hf_children children; /* by bytes gained */
} hf_size_tree;

/* The arguments must outlive the result. */
hf_size_tree hf_size_tree_new(const hf_profile *tree, const hf_matrix *bytes,
                              const hf_matrix *objects);
void hf_size_tree_clear(hf_size_tree *sizes);

static inline int64_t hf_bytes_gained(const hf_size_tree *sizes, uint32_t node)
{
    return hf_gain(hf_matrix_row(sizes->bytes, node), sizes->count);
}

static inline int64_t hf_objects_gained(const hf_size_tree *sizes, uint32_t node)
{
    return hf_gain(hf_matrix_row(sizes->objects, node), sizes->count);
}

static inline int64_t hf_objects_now(const hf_size_tree *sizes, uint32_t node)
{
    return hf_matrix_row(sizes->objects, node)[sizes->count - 1];
}

static inline hf_frame hf_size_tree_frame(const hf_size_tree *sizes, uint32_t node)
{
    return hf_profile_node_frame(sizes->tree, node);
}

/*
 * Whether the frame's bytes change because the number of its objects does. In
 * `rooms[id].history.push(m)`, `rooms` may gain a few entries too, but they do not pile up.
 */
bool hf_piles_up(const hf_size_tree *sizes, uint32_t node);

/* Whether the frame is its parent's contents, as an array's elements are, and no field of it. */
bool hf_is_contents(const hf_profile *tree, uint32_t node);

/* The frame's contents that pile up and have a good part of its change, or HF_NONE. */
uint32_t hf_entries_of(const hf_size_tree *sizes, uint32_t node);

/* The entries, then the frames inside them that get more along with them, nearest first. */
hf_indexes hf_entry_frames(const hf_size_tree *sizes, uint32_t entries);

#endif
