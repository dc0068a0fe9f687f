/*
 * Whether two snapshots' ids mean the same objects. Numbering restarts in another process or
 * thread, and when an inspector disconnects; nothing in a file says so, and most ids then still
 * match.
 */
#ifndef HF_HEAPSNAP_COMPARE_IDENTITY_H
#define HF_HEAPSNAP_COMPARE_IDENTITY_H

#include "heapsnap/graph.h"

/* What is kept of a graph to answer that. */
typedef struct {
    hf_map classes;    /* by id, for a sample that depends on the ids alone */
    uint64_t checksum; /* equal for copies of one snapshot */
    uint64_t last_id;  /* later objects have higher ones; 0 if the engine promises no such order */
} hf_fingerprint;

hf_fingerprint hf_take_fingerprint(const hf_graph *graph);
void hf_fingerprint_clear(hf_fingerprint *print);

bool hf_share_ids(const hf_fingerprint *a, const hf_fingerprint *b);

/* Whether an id is a heap object's. An embedder's nodes may get new ones in every snapshot. */
static inline bool hf_id_is_lasting(uint64_t id)
{
    return id % 2;
}

#endif
