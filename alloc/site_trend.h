/* Judges how a site's weight moves over a series of profiles, allowing for sampling noise. */
#ifndef HF_ALLOC_SITE_TREND_H
#define HF_ALLOC_SITE_TREND_H

#include "alloc/sites.h"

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

#endif
