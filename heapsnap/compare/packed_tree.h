/*
 * What a comparison needs of an owner tree. The packed trees of a series share one pool, so a frame
 * that is the same as in another snapshot takes four bytes.
 */
#ifndef HF_HEAPSNAP_COMPARE_PACKED_TREE_H
#define HF_HEAPSNAP_COMPARE_PACKED_TREE_H

#include "alloc/profile.h"

#define HF_UNKNOWN_ID UINT64_MAX

/* It has no padding, since its bytes are its key in the pool. */
typedef struct {
    uint32_t path; /* a node of the pool's `paths`, which has the frame and the parent */
    uint32_t object_count;
    int64_t bytes;
    uint64_t oldest_id; /* of its objects; HF_UNKNOWN_ID if it has none, or many */
} hf_packed_node;

/* Zeroed, it is empty. */
typedef struct {
    hf_profile *paths; /* each path of frames that any of the trees has */
    hf_strings nodes;
} hf_tree_pool;

typedef struct {
    const hf_tree_pool *pool;
    uint32_t node_count;
    uint32_t *numbers; /* per node of the tree: its index in the pool's `nodes` */
} hf_packed_tree;

/* Its nodes are numbered as the tree's are. The pool must outlive it, and must not move. */
hf_packed_tree hf_pack_tree(hf_tree_pool *pool, const hf_profile *tree);
void hf_packed_tree_clear(hf_packed_tree *packed);
void hf_tree_pool_clear(hf_tree_pool *pool);

static inline hf_packed_node hf_packed_at(const hf_packed_tree *packed, uint32_t node)
{
    const hf_packed_node *nodes = (const void *)packed->pool->nodes.bytes.items;
    return nodes[packed->numbers[node]];
}

#endif
