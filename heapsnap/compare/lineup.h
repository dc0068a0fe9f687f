/* Finds the same holders in several owner trees. `leaks`, `diff`, `flame` and the gate all use it.
 */
#ifndef HF_HEAPSNAP_COMPARE_LINEUP_H
#define HF_HEAPSNAP_COMPARE_LINEUP_H

#include "heapsnap/compare/packed_tree.h"

/* How much the trees tell. Each allows what those before it do. */
typedef enum {
    /* Small frames may be missing, as in a baseline. Files match by path, and the rest by name. */
    HF_LINE_UP_NAMES,
    /* They are whole, so an object that has become a dictionary can be recognized. */
    HF_LINE_UP_WHOLE,
    /* Their ids agree, so an object that is reached another way than before is followed there. */
    HF_LINE_UP_IDS,
} hf_lineup_basis;

typedef struct {
    hf_profile *tree;   /* frames alone, each as in the newest tree that has it */
    uint32_t **node_of; /* per tree and node: its node in `tree` */
} hf_lineup;

/* The trees are oldest first, share a pool, and stay the caller's. */
hf_lineup hf_line_up_packed(const hf_packed_tree *packed, size_t count, hf_lineup_basis basis);

/* The same for whole trees. */
hf_lineup hf_line_up(hf_profile *const *trees, size_t count, hf_lineup_basis basis);
void hf_lineup_clear(hf_lineup *lineup, size_t count);

#endif
