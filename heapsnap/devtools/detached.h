/* Which native objects, such as DOM nodes, are out of their document. */
#ifndef HF_HEAPSNAP_DEVTOOLS_DETACHED_H
#define HF_HEAPSNAP_DEVTOOLS_DETACHED_H

#include "base/bits.h"
#include "heapsnap/graph.h"

#define HF_DETACHED_PREFIX "Detached "

/* The set of detached nodes. The caller frees it. */
hf_bits *hf_find_detached(const hf_graph *graph);

#endif
