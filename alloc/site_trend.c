#include "alloc/site_trend.h"

#include <math.h>
#include <stdlib.h>

/* The standard deviation of the difference of two estimates, whose samples are Poisson counts. */
static double deviation(double sample, double a, double b)
{
    return sqrt(sample * (fabs(a) + fabs(b)));
}

/* The farthest that a weight is from the straight line between the first and the last. */
static double largest_detour(const int64_t *weights, size_t count)
{
    double step = (double)(weights[count - 1] - weights[0]) / (double)(count - 1);
    double largest = 0;
    for (size_t i = 1; i < count; i++)
        largest = HF_MAX(largest, fabs((double)(weights[i] - weights[0]) - step * (double)i));
    return largest;
}

hf_trend hf_judge_site(const hf_sites *sites, uint32_t site, int64_t noise_floor)
{
    size_t count = sites->columns.count;
    double first = (double)hf_site_weight(sites, 0, site);
    double last = (double)hf_site_weight(sites, count - 1, site);
    if (last <= first || last - first < (double)noise_floor)
        return HF_TREND_FLAT;
    double noise = deviation((double)hf_sample_weight(sites), first, last);
    if (last - first < 3 * noise)
        return HF_TREND_SLIGHT;
    int64_t *weights = HF_NEW(int64_t, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = hf_site_weight(sites, i, site);
    /* Each half must gain a tenth of the whole, and more than chance would. */
    hf_trend trend = hf_trend_of(weights, count, (int64_t)HF_MAX(noise, (last - first) / 10));
    /* With few samples, steady growth looks like steps. A true step strays from the straight line
     * by half its size, so a smaller detour counts as steady. */
    if (largest_detour(weights, count) <= HF_MIN(2 * noise, (last - first) / 4))
        trend = HF_TREND_STEADY;
    hf_free(weights);
    return trend;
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
    if (!is_script(sites, site) || hf_judge_site(sites, site, noise_floor) == HF_TREND_STEADY)
        return HF_NONE;
    hf_indexes callers = hf_site_callers(sites, site);
    uint32_t found = HF_NONE;
    for (size_t i = 0; i < HF_MIN(callers.count, DEEPEST_INLINING) && found == HF_NONE; i++) {
        uint32_t caller = callers.items[i];
        int64_t gain = growth_of(sites, caller);
        /* A caller that leaks by itself must not hide behind a callee that warmed up. */
        if (caller != site && is_script(sites, caller) && gain >= HF_MAX(noise_floor, 1) &&
            llabs(growth) > gain / 10 &&
            (growth < 0 || hf_judge_site(sites, caller, noise_floor) != HF_TREND_STEADY))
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
