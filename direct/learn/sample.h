/*
 * A stopped process of ours, with V8's snapshot of it and the address of each node. Together they
 * make memory in which every object and every pointer has a label.
 */
#ifndef HF_DIRECT_LEARN_SAMPLE_H
#define HF_DIRECT_LEARN_SAMPLE_H

#include "direct/layout/layout.h"
#include "direct/learn/child.h"
#include "direct/memory/space.h"

/* What a node of the snapshot is in memory. */
typedef struct {
    uint64_t address; /* 0 if the node is not an object of V8's heap */
    uint64_t bytes;   /* 0 where V8 does not count it, as on read-only pages */
    uint16_t type;
    bool size_varies, is_read_only;
} hf_sample_object;

typedef struct {
    hf_space *space;
    hf_graph *graph;
    hf_sample_object *objects; /* by node */
    hf_map node_at;            /* by address */
    hf_indexes *of_type;       /* the nodes of each instance type */

    /* What has been read of the memory. */
    hf_map block_at;
    HF_ARRAY(uint8_t *) blocks;
} hf_sample;

/* Needs only the layout of maps. The caller clears *out, even on failure. */
hf_status hf_sample_take(hf_sample *out, const hf_node_child *child, const hf_layout *layout,
                         hf_error *err);
void hf_sample_clear(hf_sample *sample);

/* The unsigned number of 1, 2, 4 or 8 bytes at an aligned address, or 0 if it cannot be read. */
uint64_t hf_sample_number(hf_sample *sample, uint64_t address, size_t bytes);

static inline uint64_t hf_sample_word(hf_sample *sample, uint64_t address)
{
    return hf_sample_number(sample, address, HF_WORD_BYTES);
}

static inline uint32_t hf_sample_u32(hf_sample *sample, uint64_t address)
{
    return (uint32_t)hf_sample_number(sample, address, sizeof(uint32_t));
}

/* The node that a strong or weak pointer leads to, or HF_NONE. */
static inline uint32_t hf_sample_node(const hf_sample *sample, uint64_t pointer)
{
    return pointer & 1 ? hf_map_index(&sample->node_at, pointer & ~UINT64_C(3)) : HF_NONE;
}

/* The node that a field of a node leads to, or HF_NONE, as for node HF_NONE. */
static inline uint32_t hf_sample_field(hf_sample *sample, uint32_t node, uint64_t offset)
{
    if (node == HF_NONE)
        return HF_NONE;
    return hf_sample_node(sample, hf_sample_word(sample, sample->objects[node].address + offset));
}

/* HF_NONE for node HF_NONE. */
static inline uint32_t hf_sample_type(const hf_sample *sample, uint32_t node)
{
    return node == HF_NONE ? HF_NONE : sample->objects[node].type;
}

#endif
