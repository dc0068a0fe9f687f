/* How many references each object is from the program's roots, as DevTools counts them. */
#ifndef HF_HEAPSNAP_DEVTOOLS_DISTANCES_H
#define HF_HEAPSNAP_DEVTOOLS_DISTANCES_H

#include "heapsnap/graph.h"

/* Per node; HF_NONE where DevTools shows no distance. The caller frees it. */
uint32_t *hf_distances(const hf_graph *graph);

#endif
