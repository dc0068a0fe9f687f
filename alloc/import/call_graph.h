/* Estimates stacks from a graph of calls, keeping each function's own cost exact. */
#ifndef HF_ALLOC_IMPORT_CALL_GRAPH_H
#define HF_ALLOC_IMPORT_CALL_GRAPH_H

#include "alloc/profile.h"

typedef struct {
    uint32_t caller, callee;
} hf_call;

/* Costs in one metric. None is negative. */
typedef struct {
    const uint32_t *frames; /* by function; several may share one */
    const int64_t *self;    /* by function */
    uint32_t function_count;
    const hf_call *calls;
    const int64_t *inclusive; /* by call: the callee's cost, with its own callees' */
    uint32_t call_count;
} hf_call_graph;

void hf_add_call_graph(hf_profile *profile, uint32_t metric, const hf_call_graph *graph);

#endif
