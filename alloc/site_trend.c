#include "alloc/site_trend.h"

#include <math.h>
#include <stdlib.h>

/* The standard deviation of the difference of two estimates, whose samples are Poisson counts. */
static double deviation(double sample, double a, double b)
{
    return sqrt(sample * (fabs(a) + fabs(b)));
}

hf_site_trend hf_judge_site(const hf_sites *sites, uint32_t site, int64_t noise_floor)
{
    size_t intervals = sites->columns.count - 1;
    double first = (double)hf_site_weight(sites, 0, site);
    double last = (double)hf_site_weight(sites, intervals, site);
    double growth = last - first;
    if (growth <= 0 || growth < (double)noise_floor)
        return HF_SITE_STEADY;
    double sample = (double)hf_sample_weight(sites);
    if (growth < 3 * deviation(sample, first, last))
        return HF_SITE_WITHIN_NOISE;
    if (intervals == 1)
        return HF_SITE_GROWING;

    double largest_step = 0;
    for (size_t i = 0; i < intervals; i++) {
        double before = (double)hf_site_weight(sites, i, site);
        double after = (double)hf_site_weight(sites, i + 1, site);
        if (before - after > HF_MAX(3 * deviation(sample, before, after), growth / 4))
            return HF_SITE_ROSE_AND_FELL;
        largest_step = HF_MAX(largest_step, after - before);
    }

    /* The later half must keep up a quarter of the average pace, and more than chance would. */
    size_t late_intervals = intervals / 2;
    double middle = (double)hf_site_weight(sites, intervals - late_intervals, site);
    double late_share = growth * (double)late_intervals / (double)intervals;
    if (last - middle < HF_MAX(late_share / 4, deviation(sample, middle, last)))
        return HF_SITE_LEVELLED_OFF;
    return largest_step > 0.9 * growth ? HF_SITE_GREW_ONCE : HF_SITE_GROWING;
}

static int64_t growth_of(const hf_sites *sites, uint32_t site)
{
    return hf_site_weight(sites, sites->columns.count - 1, site) - hf_site_weight(sites, 0, site);
}

static bool is_script(const hf_sites *sites, uint32_t site)
{
    return hf_is_users_code(hf_profile_frame(sites->stacks, site));
}

/* A near caller that took over as the site stopped growing or shrank, or HF_NONE. */
static uint32_t inlining_caller(const hf_sites *sites, uint32_t site, int64_t noise_floor)
{
    enum { DEEPEST_INLINING = 5 };
    int64_t growth = growth_of(sites, site);
    if (!is_script(sites, site) || hf_judge_site(sites, site, noise_floor) == HF_SITE_GROWING)
        return HF_NONE;
    hf_indexes callers = hf_site_callers(sites, site);
    uint32_t found = HF_NONE;
    for (size_t i = 0; i < HF_MIN(callers.count, DEEPEST_INLINING) && found == HF_NONE; i++) {
        uint32_t caller = callers.items[i];
        int64_t gain = growth_of(sites, caller);
        /* A caller that leaks by itself must not hide behind a callee that warmed up. */
        if (caller != site && is_script(sites, caller) && gain >= HF_MAX(noise_floor, 1) &&
            llabs(growth) > gain / 10 &&
            (growth < 0 || hf_judge_site(sites, caller, noise_floor) != HF_SITE_GROWING))
            found = caller;
    }
    hf_free(callers.items);
    return found;
}

static void move_weights(hf_sites *sites, uint32_t from, uint32_t to)
{
    for (size_t i = 0; i < sites->columns.count; i++) {
        hf_site_column *column = &sites->columns.items[i];
        column->weights[to] += column->weights[from];
        column->weights[from] = 0;
    }
}

/* Follows the moves so far, and shortens the way for the next time. */
static uint32_t holder_of(uint32_t *moved_to, uint32_t site)
{
    for (; moved_to[site] != HF_NONE; site = moved_to[site])
        if (moved_to[moved_to[site]] != HF_NONE)
            moved_to[site] = moved_to[moved_to[site]];
    return site;
}

hf_bits *hf_join_inlined_sites(hf_sites *sites, int64_t noise_floor)
{
    uint32_t count = (uint32_t)sites->heaviest.count;
    for (size_t i = 0; i < sites->columns.count; i++) {
        hf_site_column *column = &sites->columns.items[i];
        HF_RESIZE(column->weights, count);
        while (column->count < count)
            column->weights[column->count++] = 0;
    }
    hf_indexes changed = hf_sites_changed(sites, 0, sites->columns.count - 1);
    uint32_t *callers = HF_NEW(uint32_t, changed.count);
    for (size_t i = 0; i < changed.count; i++)
        callers[i] = inlining_caller(sites, changed.items[i], noise_floor);

    hf_bits *joined = hf_bits_new(count);
    uint32_t *moved_to = hf_new_indexes(count);
    for (size_t i = 0; i < changed.count; i++) {
        uint32_t callee = holder_of(moved_to, changed.items[i]);
        uint32_t caller = callers[i] == HF_NONE ? callee : holder_of(moved_to, callers[i]);
        if (caller == callee)
            continue;
        uint32_t to = growth_of(sites, callee) >= growth_of(sites, caller) ? callee : caller;
        uint32_t from = to == callee ? caller : callee;
        move_weights(sites, from, to);
        moved_to[from] = to;
        hf_bits_add(joined, to);
    }
    hf_free(moved_to);
    hf_free(callers);
    hf_free(changed.items);
    return joined;
}
