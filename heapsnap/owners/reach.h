/*
 * One path to every object: the shortest from an anchor, by the program's own references if it can.
 */
#ifndef HF_HEAPSNAP_OWNERS_REACH_H
#define HF_HEAPSNAP_OWNERS_REACH_H

#include "heapsnap/devtools/dominators.h"
#include "heapsnap/owners/program.h"

typedef struct {
    uint32_t node;
    uint32_t parent; /* an earlier step, or HF_NONE at the start of a path */
    uint32_t edge;   /* from the parent, or HF_NONE; at the start of a path, the anchor's number */
} hf_step;

/* A forest with a step for each node. */
typedef struct {
    const hf_program *program;
    hf_step *steps;
    uint32_t count;
} hf_reach;

typedef struct {
    const hf_bits *blocked_nodes; /* never passed through, though they can be reached */
    const hf_bits *blocked_edges;
    const hf_bits *last_resort_edges; /* used only where no other way is left */
    bool has_goal;                    /* stop once `goal` has a step */
    uint32_t goal;
} hf_reach_options;

/* The caller frees `steps`. */
hf_reach hf_search(const hf_program *program, hf_reach_options options);

/* The dominator tree in the same form, without anchors. The caller frees `steps`. */
hf_reach hf_reach_by_dominators(const hf_program *program, const hf_dominators *dominators);

/* The anchor of a step that has no parent. */
static inline hf_anchor hf_step_anchor(const hf_reach *reach, hf_step step)
{
    if (step.edge != HF_NONE)
        return reach->program->anchors.items[step.edge];
    bool is_root = step.node == reach->program->graph->root;
    return (hf_anchor){is_root ? HF_ANCHOR_ENGINE : HF_ANCHOR_UNREACHABLE, step.node, HF_NONE,
                       HF_NONE};
}

static inline bool hf_is_unreachable(const hf_reach *reach, hf_step step)
{
    return step.parent == HF_NONE && hf_step_anchor(reach, step).type == HF_ANCHOR_UNREACHABLE;
}

#endif
