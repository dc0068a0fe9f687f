/* Builds the graph of one copied heap, and checks that it can be believed. */
#ifndef HF_DIRECT_GRAPH_BUILD_H
#define HF_DIRECT_GRAPH_BUILD_H

#include "alloc/profile.h"
#include "direct/graph/ids.h"
#include "direct/heap/copy.h"

#include <stdatomic.h>

typedef struct {
    hf_id_memory *ids;    /* to carry ids from the last read, or NULL */
    uint32_t last_id;     /* without that, ids start after this one */
    uint64_t **addresses; /* unless NULL, gets each node's address, or 0, for the caller to free */
    uint32_t *thread_id;  /* unless NULL, gets Node's threadId, or HF_NONE */
    hf_profile *
        *allocations; /* unless NULL, gets those if the copy has samples, for the caller to free */
    hf_warnings *warnings;
} hf_build_options;

/*
 * This uses up the heap's pages. It fails with HF_MALFORMED if they are not what the layout says.
 * The caller frees *out, which is NULL on failure.
 */
hf_status hf_build_graph(hf_graph **out, const hf_heap_copy *copy, size_t heap,
                         hf_build_options options, hf_error *err);

/* A string or an array that has a page to itself. */
typedef struct {
    uint64_t address, bytes;
    bool is_alive;
} hf_large_object;

/* What is alive in a heap. It is all zero if the pages are not what the layout says. */
typedef struct {
    uint64_t object_bytes;
    uint64_t outside_bytes;                  /* the contents of Buffers and of external strings */
    uint32_t thread_id;                      /* Node's threadId, or HF_NONE */
    HF_ARRAY(hf_large_object) large_objects; /* the caller frees the items */
} hf_heap_weight;

/* Marks the live objects and makes no graph, which leaves the pages as they are. */
hf_heap_weight hf_weigh_heap(const hf_heap_copy *copy, size_t heap,
                             const atomic_uint *most_threads);

/* Copies the heaps of a process, and builds the main thread's graph, with its addresses. */
hf_status hf_read_with_layout(hf_graph **out, uint64_t **addresses, int pid,
                              const hf_layout *layout, hf_error *err);

#endif
