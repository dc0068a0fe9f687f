/* Adds profiles together. */
#ifndef HF_ALLOC_MERGE_H
#define HF_ALLOC_MERGE_H

#include "alloc/profile.h"
#include "base/error.h"

/*
 * Adds `part` to `sum`, matching metrics by name. It must have the default metric of `sum`; any
 * other that only one of them has brings a warning. The notes of `sum` go, since they are about one
 * heap. On failure, `sum` is only fit to be freed.
 */
hf_status hf_profile_merge(hf_profile *sum, const hf_profile *part, hf_warnings *warnings,
                           hf_error *err);

/*
 * Adds the weights of `from` to a metric of `to`, in the finer of their two units. `targets` has a
 * node of `to` for each of the `count` weights. Fails if the units measure different things.
 */
hf_status hf_profile_add_weights(hf_profile *to, uint32_t metric, const hf_metric *from,
                                 const uint32_t *targets, uint32_t count, hf_error *err);

#endif
