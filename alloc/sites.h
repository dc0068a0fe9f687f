/*
 * Weight by site, in one profile or several. A site is the function in which weight arose, except
 * that built-ins and Node's own code count as the user's or the package's code that called them.
 */
#ifndef HF_ALLOC_SITES_H
#define HF_ALLOC_SITES_H

#include "alloc/profile.h"

typedef struct {
    int64_t *weights; /* by site */
    uint32_t count;   /* sites after these were not yet known */
    int64_t total;
    int64_t lightest;   /* the least positive weight of a stack, or INT64_MAX */
    uint64_t magnitude; /* the sum of the weights without their signs */
} hf_site_column;

/* Zeroed, it is empty. It does not refer to the profiles that were added. */
typedef struct {
    hf_profile *stacks;  /* a site is one of its frames; it has no weights */
    hf_indexes heaviest; /* by site: its heaviest stack in the last profile that had it */
    HF_ARRAY(hf_site_column) columns; /* one per profile */
    hf_unit unit;                     /* with the most decimals of any, if they fit */
} hf_sites;

void hf_sites_clear(hf_sites *sites);

/* Adds a column. A function that has moved keeps the place that it had when first added. */
void hf_sites_add(hf_sites *sites, const hf_profile *profile, uint32_t metric);

static inline int64_t hf_site_weight(const hf_sites *sites, size_t column, uint32_t site)
{
    hf_site_column c = sites->columns.items[column];
    return site < c.count ? c.weights[site] : 0;
}

/*
 * Most files do not record their sampling interval, but their lightest stack is about one sample.
 * Where it is heavier than the longest usual interval, it is one large allocation instead.
 */
int64_t hf_sample_weight(const hf_sites *sites);

/*
 * The sites that differ between two columns, the greatest change first. With HF_NOT_FOUND for
 * `before`, those that have weight in `after`. The caller frees the items.
 */
hf_indexes hf_sites_changed(const hf_sites *sites, size_t before, size_t after);

/* The callers in a site's heaviest stack, nearest first, as frames. Each is given once in a row. */
hf_indexes hf_site_callers(const hf_sites *sites, uint32_t site);

#endif
