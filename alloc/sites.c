#include "alloc/sites.h"

#include "alloc/frame_match.h"
#include "alloc/functions.h"
#include "base/sort.h"

#include <stdlib.h>

void hf_sites_clear(hf_sites *sites)
{
    for (size_t i = 0; i < sites->columns.count; i++)
        hf_free(sites->columns.items[i].weights);
    hf_free(sites->columns.items);
    hf_free(sites->heaviest.items);
    hf_profile_free(sites->stacks);
    *sites = (hf_sites){0};
}

/* The weight of each node as a site. The caller frees it. */
static int64_t *site_weights(const hf_profile *profile, uint32_t metric)
{
    int64_t *weights = HF_NEW_ZEROED(int64_t, profile->node_count);
    uint32_t *owner = hf_new_indexes(profile->node_count);
    for (uint32_t node = 0; node < profile->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(profile, node);
        if (hf_is_users_code(frame))
            owner[node] = node;
        else if (frame.kind == HF_KIND_RUNTIME_CODE || frame.kind == HF_KIND_ENGINE)
            owner[node] = owner[profile->parent[node]];
        weights[owner[node] == HF_NONE ? node : owner[node]] +=
            profile->metrics.items[metric].self[node];
    }
    hf_free(owner);
    return weights;
}

/* Copies a profile's stacks, and returns the copy of each node. The caller frees it. */
static uint32_t *copy_stacks(hf_profile *into, const hf_profile *from)
{
    uint32_t *frames = hf_match_frames(from, into);
    for (uint32_t i = 0; i < hf_profile_frame_count(from); i++)
        if (frames[i] == HF_NONE)
            frames[i] = hf_profile_intern(into, hf_profile_frame(from, i));
    uint32_t *copies = HF_NEW_ZEROED(uint32_t, from->node_count);
    for (uint32_t node = 1; node < from->node_count; node++)
        copies[node] =
            hf_profile_child(into, copies[from->parent[node]], frames[from->frame[node]]);
    hf_free(frames);
    return copies;
}

/* Moves a column's decimal point one place. */
static void shift_column(hf_site_column *column, bool finer)
{
    column->total = 0;
    for (uint32_t site = 0; site < column->count; site++) {
        column->weights[site] = finer ? column->weights[site] * 10 : column->weights[site] / 10;
        column->total += column->weights[site];
    }
    column->magnitude = finer ? column->magnitude * 10 : column->magnitude / 10;
    if (column->lightest != INT64_MAX)
        column->lightest =
            finer ? HF_MIN(column->lightest, INT64_MAX / 20) * 10 : column->lightest / 10;
}

/* Files with fractional weights may differ in their number of decimals. */
static void add_column(hf_sites *sites, hf_site_column column, hf_unit unit)
{
    if (!sites->columns.count)
        sites->unit = unit;
    while (unit.decimals != sites->unit.decimals) {
        bool new_is_coarser = unit.decimals < sites->unit.decimals;
        uint64_t to_refine = new_is_coarser ? column.magnitude : 0;
        for (size_t i = 0; !new_is_coarser && i < sites->columns.count; i++)
            to_refine = HF_MAX(to_refine, sites->columns.items[i].magnitude);
        bool finer = to_refine < INT64_MAX / 20;
        if (finer == new_is_coarser) {
            shift_column(&column, finer);
            unit.decimals += finer ? 1 : -1U;
            continue;
        }
        for (size_t i = 0; i < sites->columns.count; i++)
            shift_column(&sites->columns.items[i], finer);
        sites->unit.decimals += finer ? 1 : -1U;
    }
    HF_PUSH(&sites->columns, column);
}

void hf_sites_add(hf_sites *sites, const hf_profile *profile, uint32_t metric)
{
    if (!sites->stacks)
        sites->stacks = hf_profile_new();
    uint32_t *copies = copy_stacks(sites->stacks, profile);
    uint32_t count = hf_profile_frame_count(sites->stacks);
    while (sites->heaviest.count < count)
        HF_PUSH(&sites->heaviest, HF_ROOT);

    hf_site_column column = {HF_NEW_ZEROED(int64_t, count), count, .lightest = INT64_MAX};
    int64_t *weights = site_weights(profile, metric);
    int64_t *most = HF_NEW_ZEROED(int64_t, count);
    for (uint32_t node = 0; node < profile->node_count; node++) {
        uint32_t site = sites->stacks->frame[copies[node]];
        column.weights[site] += weights[node];
        column.total += weights[node];
        column.magnitude += (uint64_t)llabs(weights[node]);
        if (weights[node] > most[site]) {
            most[site] = weights[node];
            sites->heaviest.items[site] = copies[node];
        }
        int64_t self = profile->metrics.items[metric].self[node];
        column.lightest = self > 0 ? HF_MIN(column.lightest, self) : column.lightest;
    }
    add_column(sites, column, profile->metrics.items[metric].unit);
    hf_free(most);
    hf_free(weights);
    hf_free(copies);
}

typedef struct {
    const hf_sites *sites;
    size_t before, after;
} comparison;

static int64_t change_of(const comparison *c, uint32_t site)
{
    int64_t before = c->before == HF_NOT_FOUND ? 0 : hf_site_weight(c->sites, c->before, site);
    return hf_site_weight(c->sites, c->after, site) - before;
}

static int greatest_change_first(const void *context, uint32_t a, uint32_t b)
{
    const comparison *c = context;
    int order = HF_ORDER(llabs(change_of(c, b)), llabs(change_of(c, a)));
    return order ? order
                 : hf_frame_compare(hf_profile_frame(c->sites->stacks, a),
                                    hf_profile_frame(c->sites->stacks, b));
}

hf_indexes hf_sites_changed(const hf_sites *sites, size_t before, size_t after)
{
    comparison c = {sites, before, after};
    hf_indexes changed = {0};
    for (uint32_t site = 0; site < sites->heaviest.count; site++)
        if (change_of(&c, site))
            HF_PUSH(&changed, site);
    hf_sort(changed.items, changed.count, greatest_change_first, &c);
    return changed;
}

hf_indexes hf_site_callers(const hf_sites *sites, uint32_t site)
{
    enum { MOST_CALLERS = 256 };
    const hf_profile *stacks = sites->stacks;
    hf_indexes callers = {0};
    uint32_t node = stacks->parent[sites->heaviest.items[site]];
    for (int i = 0; node != HF_ROOT && i < MOST_CALLERS; i++, node = stacks->parent[node])
        if (stacks->frame[node] != (callers.count ? HF_LAST(&callers) : site))
            HF_PUSH(&callers, stacks->frame[node]);
    return callers;
}

int64_t hf_sample_weight(const hf_sites *sites)
{
    enum { LONGEST_USUAL_INTERVAL = 512 << 10 };
    int64_t lightest = LONGEST_USUAL_INTERVAL;
    for (size_t i = 0; i < sites->columns.count; i++)
        lightest = HF_MIN(lightest, sites->columns.items[i].lightest);
    return lightest;
}
