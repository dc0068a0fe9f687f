/* Lays two profiles over each other. A differential has the metrics "before" and "after". */
#ifndef HF_ALLOC_DIFFERENTIAL_H
#define HF_ALLOC_DIFFERENTIAL_H

#include "alloc/tree.h"
#include "base/error.h"

/*
 * Compares `metric` of `after` with the one of the same name in `before`. Frames match although
 * their lines or folders have moved, and keep the place and notes that they have in `after`.
 * The caller frees *out, which is NULL on failure.
 */
hf_status hf_profile_compare(hf_profile **out, const hf_profile *before, const hf_profile *after,
                             uint32_t metric, hf_error *err);

/* After against before, if the profile is a differential; otherwise its `base` is HF_NONE. */
hf_measure hf_differential_measure(const hf_profile *profile);

/* What each stack of a differential gained, as the metric "growth". The caller frees it. */
hf_profile *hf_profile_growth(const hf_profile *differential);

#endif
