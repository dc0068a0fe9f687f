/* Who allocated the objects, where the snapshot has recorded stacks. */
#ifndef HF_HEAPSNAP_QUERIES_ALLOCATIONS_H
#define HF_HEAPSNAP_QUERIES_ALLOCATIONS_H

#include "base/error.h"
#include "heapsnap/heap.h"

/* Seconds from the start of the recording. */
typedef struct {
    bool limited;
    double from, to;
} hf_time_range;

static inline bool hf_has_stacks(const hf_graph *graph)
{
    return graph->trace != NULL;
}

/*
 * Stacks with the metrics "live" and, unless the range is limited, "allocated".
 * The caller frees *out, which is NULL on failure.
 */
hf_status hf_allocation_view(hf_profile **out, const hf_graph *graph, hf_time_range range,
                             hf_error *err);

/* Writes the stack's innermost function, as "name (file:line)". */
void hf_write_trace_function(hf_sink *out, const hf_heap *heap, uint32_t trace);

/*
 * Writes where the most of these nodes' bytes were allocated: up to `count` sites, each with its
 * share. Nothing if none has a stack.
 */
void hf_write_allocation_sites(hf_sink *out, const hf_heap *heap, const uint32_t *nodes,
                               size_t node_count, size_t count);

#endif
