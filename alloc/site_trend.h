/* Judges how a site's weight moves over a series of profiles, allowing for sampling noise. */
#ifndef HF_ALLOC_SITE_TREND_H
#define HF_ALLOC_SITE_TREND_H

#include "alloc/sites.h"
#include "base/bits.h"

typedef enum {
    HF_SITE_STEADY,       /* it grew by less than the floor, if at all */
    HF_SITE_WITHIN_NOISE, /* sampling alone could explain its growth */
    HF_SITE_GREW_ONCE,
    HF_SITE_LEVELLED_OFF,
    HF_SITE_ROSE_AND_FELL,
    HF_SITE_GROWING, /* all along the series; in a series of two, between them */
} hf_site_trend;

/* There must be two columns or more. */
hf_site_trend hf_judge_site(const hf_sites *sites, uint32_t site, int64_t noise_floor);

/*
 * Once V8 inlines a function, it charges the function's allocations to a caller. A leak then seems
 * to level off, and a steady cache to leak. Where that may have happened, this moves the weights of
 * both to the one that grew more. Returns the sites that took weight; the caller frees them.
 */
hf_bits *hf_join_inlined_sites(hf_sites *sites, int64_t noise_floor);

#endif
