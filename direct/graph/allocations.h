/* The stacks that allocated a copied heap's live objects, as far as V8 sampled them. */
#ifndef HF_DIRECT_GRAPH_ALLOCATIONS_H
#define HF_DIRECT_GRAPH_ALLOCATIONS_H

#include "alloc/profile.h"
#include "direct/graph/builder.h"
#include "direct/heap/samples.h"

/* The builder has made its nodes, and still has the pages. The caller frees the result. */
hf_profile *hf_live_allocations(const hf_builder *builder, const hf_heap_samples *samples);

#endif
