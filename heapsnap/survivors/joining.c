#include "heapsnap/survivors/joining.h"

enum { MINOR_ONE_IN = 10 }; /* a site so much smaller than the largest is a part of its entries */

static hf_text package_of(const hf_profile *stacks, uint32_t node)
{
    return hf_package_in_path(hf_profile_node_frame(stacks, node).file);
}

/* Whether one stack goes through the innermost package of the other. */
static bool passes_package_of(const hf_profile *stacks, uint32_t node, uint32_t other)
{
    while (other != HF_ROOT && !package_of(stacks, other).length)
        other = stacks->parent[other];
    while (node != HF_ROOT && !hf_text_equal(package_of(stacks, node), package_of(stacks, other)))
        node = stacks->parent[node];
    return other != HF_ROOT && node != HF_ROOT;
}

/* Whether two stacks have such a package, or a function of the user's, in common. */
static bool are_related(const hf_profile *stacks, uint32_t a, uint32_t b)
{
    if (passes_package_of(stacks, a, b) || passes_package_of(stacks, b, a))
        return true;
    hf_map frames = {0};
    for (; a != HF_ROOT; a = stacks->parent[a])
        if (hf_is_users_code(hf_profile_node_frame(stacks, a)))
            hf_map_put(&frames, stacks->frame[a], 1);
    while (b != HF_ROOT && !hf_map_has(&frames, stacks->frame[b]))
        b = stacks->parent[b];
    hf_map_clear(&frames);
    return b != HF_ROOT;
}

/* A module's own code runs again and again only because something else keeps loading it. */
static bool is_app_function(hf_frame frame)
{
    return frame.kind == HF_KIND_APP_CODE &&
           !(frame.line == 1 && hf_text_is(frame.name, "(anonymous)"));
}

static bool reaches_app(const hf_profile *stacks, uint32_t node)
{
    while (node != HF_ROOT && !is_app_function(hf_profile_node_frame(stacks, node)))
        node = stacks->parent[node];
    return node != HF_ROOT;
}

/*
 * Samples do not show who holds what, so this goes by where they were allocated. After an `await`
 * in a package, a stack no longer tells whose call it serves, and is no sign of a second cause.
 */
static bool belongs_to(const hf_sampled_heap *s, const hf_site_growth *part,
                       const hf_site_growth *whole)
{
    const hf_profile *stacks = s->polls[HF_NEWEST_POLL].stacks;
    return part->frame == HF_NONE || !reaches_app(stacks, part->tally.node) ||
           !reaches_app(stacks, whole->tally.node) ||
           hf_site_gain(part) * MINOR_ONE_IN < hf_site_gain(whole) ||
           are_related(stacks, part->tally.node, whole->tally.node);
}

/* A request that leaks is mostly Node's own objects, and yet the user's code says more. */
static int nearness_to_app(const hf_profile *stacks, uint32_t node)
{
    return reaches_app(stacks, node) ? 2 : hf_is_users_code(hf_profile_node_frame(stacks, node));
}

static void join(const hf_sampled_heap *s, hf_site_growth *whole, hf_site_growth part)
{
    const hf_profile *stacks = s->polls[HF_NEWEST_POLL].stacks;
    bool leads = part.frame != HF_NONE && nearness_to_app(stacks, part.tally.node) >
                                              nearness_to_app(stacks, whole->tally.node);
    uint32_t node = leads ? part.tally.node : whole->tally.node;
    uint32_t other = leads ? whole->frame : part.frame;
    hf_tally_add(&whole->tally, &part.tally);
    whole->tally.node = node;
    whole->frame = leads ? part.frame : whole->frame;
    if (other != HF_NONE && other != whole->frame)
        HF_PUSH(&whole->others, other);
}

/* Two sites that each belong with a third are one finding. The first of them stands for it. */
void hf_join_findings(hf_sampled_heap *survivors)
{
    hf_sampled_heap *s = survivors;
    const hf_profile *stacks = s->polls[HF_NEWEST_POLL].stacks;
    hf_site_growth *sites = s->findings.items;
    size_t *firsts = HF_NEW(size_t, s->findings.count);
    for (size_t i = 0; i < s->findings.count; i++) {
        firsts[i] = i;
        for (size_t j = 0; j < i; j++) {
            size_t earlier = HF_MIN(firsts[i], firsts[j]);
            size_t later = HF_MAX(firsts[i], firsts[j]);
            bool joins = later == i ? belongs_to(s, &sites[i], &sites[j])
                                    : are_related(stacks, sites[i].tally.node, sites[j].tally.node);
            for (size_t k = 0; joins && k <= i; k++)
                firsts[k] = firsts[k] == later ? earlier : firsts[k];
        }
    }
    for (size_t i = 0; i < s->findings.count; i++)
        if (firsts[i] != i)
            join(s, &sites[firsts[i]], sites[i]);
    size_t count = 0;
    for (size_t i = 0; i < s->findings.count; i++)
        if (firsts[i] == i)
            sites[count++] = sites[i];
    s->findings.count = count;
    hf_free(firsts);
}
