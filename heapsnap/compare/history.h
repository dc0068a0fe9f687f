/* Several owner trees as one, so that each holder has a size in every snapshot. */
#ifndef HF_HEAPSNAP_COMPARE_HISTORY_H
#define HF_HEAPSNAP_COMPARE_HISTORY_H

#include "alloc/profile.h"
#include "base/bits.h"

typedef struct {
    hf_profile *tree; /* frames alone, with the locations of the newest tree that has each */
    size_t count;
    uint32_t **node_of; /* per owner tree and node: its node in `tree` */
    /* Each frame's own, at [node * count + snapshot]. */
    int64_t *bytes, *objects;
    int64_t *object_totals; /* with descendants */
    hf_bits *passing;       /* see hf_is_passing; NULL without ids */
} hf_history;

/* Lines up the owner trees, which are oldest first and stay the caller's. */
hf_history hf_history_new(hf_profile *const *owners, size_t count, bool same_ids);
void hf_history_clear(hf_history *history);

/* Turns a copy of `bytes` or `objects` into totals with descendants. The caller frees it. */
int64_t *hf_history_totals(const hf_history *history, const int64_t *own);

#endif
