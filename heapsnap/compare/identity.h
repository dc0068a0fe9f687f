/*
 * Whether two snapshots' ids mean the same objects. Numbering restarts in another process, and when
 * an inspector disconnects; nothing in a file says so, and most ids then still match.
 */
#ifndef HF_HEAPSNAP_COMPARE_IDENTITY_H
#define HF_HEAPSNAP_COMPARE_IDENTITY_H

#include "heapsnap/graph.h"

/* What is kept of a graph to answer that. */
typedef struct {
    hf_map kinds;     /* by id, for a sample of the objects */
    uint64_t last_id; /* later objects have higher ones */
} hf_fingerprint;

/* The caller clears `kinds`. */
hf_fingerprint hf_take_fingerprint(const hf_graph *graph);

bool hf_shares_ids(const hf_fingerprint *other, const hf_graph *graph);

#endif
