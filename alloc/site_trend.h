/* Judges how a site's weight moves over a series of profiles, allowing for sampling noise. */
#ifndef HF_ALLOC_SITE_TREND_H
#define HF_ALLOC_SITE_TREND_H

#include "alloc/sites.h"
#include "base/bits.h"
#include "base/trend.h"

/*
 * FLAT if it gained less than the floor, and SLIGHT if sampling alone could explain its gain. There
 * must be two columns or more.
 */
hf_trend hf_judge_site(const hf_sites *sites, uint32_t site, int64_t noise_floor);

/*
 * Once V8 inlines a function, it charges the function's allocations to a caller. A leak then seems
 * to level off, and a steady cache to leak. Where that may have happened, this moves the weights of
 * both to the one that grew more. Returns the sites that took weight; the caller frees them.
 */
hf_bits *hf_join_inlined_sites(hf_sites *sites, int64_t noise_floor);

#endif
