/* Shallow sizes as DevTools shows them: storage that has one owner counts as part of it. */
#ifndef HF_HEAPSNAP_DEVTOOLS_SIZES_H
#define HF_HEAPSNAP_DEVTOOLS_SIZES_H

#include "heapsnap/graph.h"

/* The caller clears the column. It adds up to the same total as the graph's own. */
hf_wide_column hf_shallow_sizes(const hf_graph *graph);

#endif
