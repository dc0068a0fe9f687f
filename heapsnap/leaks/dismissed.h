/* Changes that are not leaks, each with the reason why not. */
#ifndef HF_HEAPSNAP_LEAKS_DISMISSED_H
#define HF_HEAPSNAP_LEAKS_DISMISSED_H

#include "heapsnap/leaks/explain.h"

typedef struct {
    const hf_history *history;
    const hf_growth *growth;
    const hf_heap *newest;
    hf_children children;
} hf_explainer;

/*
 * The largest few: holder, reason, bytes. Objects of the newest heap with an id above `last_old_id`
 * are new, which shows churn; it is UINT64_MAX if ids cannot be compared.
 */
hf_table *hf_dismissed_table(const hf_explainer *explainer, int64_t floor_bytes,
                             uint64_t last_old_id);

#endif
