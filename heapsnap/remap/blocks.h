/* Names the variables of blocks, loops and `catch` clauses, which V8 writes as numbered edges. */
#ifndef HF_HEAPSNAP_REMAP_BLOCKS_H
#define HF_HEAPSNAP_REMAP_BLOCKS_H

#include "heapsnap/graph.h"

/* Makes a variable's edge of each whose name is certain. No size or distance changes. */
void hf_name_block_variables(hf_graph *graph);

#endif
