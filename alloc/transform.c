#include "alloc/transform.h"

#include "alloc/copy.h"
#include "base/bits.h"

/* Inverting a profile may visit a fixed number of frames, plus a few for each of its nodes. */
enum { INVERSION_STEPS = 4000000, INVERSION_STEPS_PER_NODE = 16 };

/* A frame of this width is kept even if that exceeds the budget of nodes. */
#define ALWAYS_AFFORDABLE 0.01

static hf_bits *matching_frames(const hf_profile *profile, const hf_pattern *pattern)
{
    hf_bits *matches = hf_bits_new(hf_profile_frame_count(profile));
    hf_sink label = {0};
    for (uint32_t i = 0; i < hf_profile_frame_count(profile); i++) {
        hf_frame frame = hf_profile_frame(profile, i);
        hf_frame_write(hf_sink_reset(&label), frame);
        if (hf_pattern_matches(pattern, frame.name) ||
            (frame.file.length && hf_pattern_matches(pattern, hf_sink_contents(&label))))
            hf_bits_add(matches, i);
    }
    hf_sink_free(&label);
    return matches;
}

/* Room for each node's counterpart in a copy. Only the root's is set. */
static uint32_t *new_targets(const hf_profile *profile)
{
    uint32_t *targets = HF_NEW(uint32_t, profile->node_count);
    targets[HF_ROOT] = HF_ROOT;
    return targets;
}

hf_profile *hf_profile_focus(const hf_profile *profile, const hf_pattern *pattern)
{
    hf_bits *matches = matching_frames(profile, pattern);
    hf_bits *inside = hf_bits_new(profile->node_count);
    hf_bits *above = hf_bits_new(profile->node_count);
    for (uint32_t node = 1; node < profile->node_count; node++)
        if (hf_bits_has(matches, profile->frame[node]) ||
            hf_bits_has(inside, profile->parent[node]))
            hf_bits_add(inside, node);
    for (uint32_t node = profile->node_count; node-- > 1;)
        if (hf_bits_has(inside, node) || hf_bits_has(above, node))
            hf_bits_add(above, profile->parent[node]);

    hf_copy copy = hf_copy_begin(profile);
    uint32_t *targets = new_targets(profile);
    for (uint32_t node = 1; node < profile->node_count; node++) {
        if (!hf_bits_has(inside, node) && !hf_bits_has(above, node))
            continue;
        targets[node] = hf_copy_child(&copy, targets[profile->parent[node]], node);
        hf_copy_note(&copy, targets[node], node);
        if (hf_bits_has(inside, node))
            hf_copy_weights(&copy, targets[node], node);
    }
    hf_free(targets);
    hf_free(above);
    hf_free(inside);
    hf_free(matches);
    return hf_copy_end(&copy);
}

hf_profile *hf_profile_hide(const hf_profile *profile, const hf_pattern *pattern)
{
    hf_bits *matches = matching_frames(profile, pattern);
    hf_copy copy = hf_copy_begin(profile);
    uint32_t *targets = new_targets(profile);
    hf_copy_weights(&copy, HF_ROOT, HF_ROOT);
    for (uint32_t node = 1; node < profile->node_count; node++) {
        targets[node] = targets[profile->parent[node]];
        if (!hf_bits_has(matches, profile->frame[node])) {
            targets[node] = hf_copy_child(&copy, targets[node], node);
            hf_copy_note(&copy, targets[node], node);
        }
        hf_copy_weights(&copy, targets[node], node);
    }
    hf_free(targets);
    hf_free(matches);
    return hf_copy_end(&copy);
}

static uint32_t remainder_frame(hf_profile *profile, const char *name)
{
    return hf_profile_intern(profile, (hf_frame){.name = hf_text_of(name), .kind = HF_KIND_OTHER});
}

static bool has_weight(const hf_profile *profile, uint32_t node)
{
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (profile->metrics.items[i].self[node])
            return true;
    return false;
}

/* One stack, part of the way from its leaf to its root. */
typedef struct {
    uint32_t leaf, next;  /* in the original */
    uint32_t destination; /* in the inverted profile */
} climber;

typedef HF_ARRAY(climber) climbers;

/* Adds one more frame of each stack, and lets go of those that have ended or are too narrow. */
static void climb(hf_copy *copy, climbers *stacks, hf_measure measure, double min_width)
{
    uint32_t first_new = copy->to->node_count;
    int64_t *widths = HF_NEW_ZEROED(int64_t, stacks->count);
    for (climber *at = stacks->items; at < stacks->items + stacks->count; at++) {
        at->destination = hf_copy_child(copy, at->destination, at->next);
        if (at->next == at->leaf)
            hf_copy_note(copy, at->destination, at->leaf);
        at->next = copy->from->parent[at->next];
        widths[at->destination - first_new] += hf_own_width(copy->from, measure, at->leaf);
    }
    size_t kept = 0;
    for (climber *at = stacks->items; at < stacks->items + stacks->count; at++) {
        if (at->next == HF_ROOT || (double)widths[at->destination - first_new] < min_width)
            hf_copy_weights(copy, at->destination, at->leaf);
        else
            stacks->items[kept++] = *at;
    }
    stacks->count = kept;
    hf_free(widths);
}

hf_profile *hf_profile_invert(const hf_profile *profile, hf_measure measure, double min_share)
{
    hf_copy copy = hf_copy_begin(profile);
    hf_copy_weights(&copy, HF_ROOT, HF_ROOT);
    climbers stacks = {0};
    int64_t whole = 0;
    for (uint32_t node = 1; node < profile->node_count; node++) {
        whole += hf_own_width(profile, measure, node);
        if (has_weight(profile, node))
            HF_PUSH(&stacks, (climber){node, node, HF_ROOT});
    }
    size_t steps = INVERSION_STEPS + (size_t)profile->node_count * INVERSION_STEPS_PER_NODE;
    while (stacks.count && stacks.count <= steps) {
        steps -= stacks.count;
        climb(&copy, &stacks, measure, min_share * (double)whole);
    }
    for (size_t i = 0; i < stacks.count; i++) {
        uint32_t deeper = remainder_frame(copy.to, "(deeper)");
        hf_copy_weights(&copy, hf_profile_child(copy.to, stacks.items[i].destination, deeper),
                        stacks.items[i].leaf);
    }
    hf_free(stacks.items);
    return hf_copy_end(&copy);
}

/* Each node's largest share of the whole by any measure, which is never above its parent's. */
static double *largest_shares(const hf_profile *profile, const hf_measure *measures, size_t count)
{
    double *shares = HF_NEW_ZEROED(double, profile->node_count);
    for (size_t i = 0; i < count; i++) {
        int64_t *widths = hf_profile_widths(profile, measures[i]);
        for (uint32_t node = 0; widths[HF_ROOT] && node < profile->node_count; node++) {
            double share = (double)widths[node] / (double)widths[HF_ROOT];
            shares[node] = HF_MAX(shares[node], share);
        }
        hf_free(widths);
    }
    return shares;
}

/* The least share, to within a few percent, that no more than `max_nodes` reach. */
static double affordable_share(const double *shares, uint32_t count, uint32_t max_nodes)
{
    /* Positive doubles order as their bits do, so the top 16 bits are a logarithmic scale. */
    enum { SHIFT = 48, BUCKETS = 1 << 14 };
    uint32_t *histogram = HF_NEW_ZEROED(uint32_t, BUCKETS);
    uint64_t bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&bits, &shares[i], sizeof bits);
        histogram[bits >> SHIFT]++;
    }
    uint64_t bucket = BUCKETS;
    for (uint32_t kept = 0; bucket && kept + histogram[bucket - 1] <= max_nodes; bucket--)
        kept += histogram[bucket - 1];
    hf_free(histogram);
    bits = bucket << SHIFT;
    double share = 0;
    memcpy(&share, &bits, sizeof share);
    return share;
}

/* Sets the share of each node that is too deep to zero, so that it takes none of the budget. */
static hf_bits *cut_depth(const hf_profile *profile, double *shares, uint32_t max_depth)
{
    hf_bits *too_deep = hf_bits_new(profile->node_count);
    uint32_t *depths = HF_NEW_ZEROED(uint32_t, profile->node_count);
    for (uint32_t node = 1; max_depth && node < profile->node_count; node++) {
        depths[node] = depths[profile->parent[node]] + 1;
        if (depths[node] > max_depth) {
            hf_bits_add(too_deep, node);
            shares[node] = 0;
        }
    }
    hf_free(depths);
    return too_deep;
}

hf_profile *hf_profile_prune(const hf_profile *profile, const hf_measure *measures,
                             size_t measure_count, hf_pruning pruning)
{
    double *shares = largest_shares(profile, measures, measure_count);
    for (size_t i = 0; i < pruning.spared.count; i++)
        for (uint32_t node = pruning.spared.items[i]; node != HF_ROOT; node = profile->parent[node])
            shares[node] = 1;
    hf_bits *too_deep = cut_depth(profile, shares, pruning.max_depth);
    if (pruning.max_nodes) {
        double affordable = affordable_share(shares, profile->node_count, pruning.max_nodes);
        pruning.min_share = HF_MAX(pruning.min_share, HF_MIN(affordable, ALWAYS_AFFORDABLE));
    }
    hf_copy copy = hf_copy_begin(profile);
    uint32_t other = remainder_frame(copy.to, "(other)");
    uint32_t deeper = remainder_frame(copy.to, "(deeper)");
    uint32_t *targets = new_targets(profile);
    hf_bits *kept = hf_bits_new(profile->node_count);
    hf_bits_add(kept, HF_ROOT);
    hf_copy_weights(&copy, HF_ROOT, HF_ROOT);
    for (uint32_t node = 1; node < profile->node_count; node++) {
        uint32_t parent = profile->parent[node];
        if (!hf_bits_has(kept, parent)) {
            targets[node] = targets[parent];
        } else if (hf_bits_has(too_deep, node)) {
            targets[node] = hf_profile_child(copy.to, targets[parent], deeper);
        } else if (shares[node] < pruning.min_share) {
            targets[node] = hf_profile_child(copy.to, targets[parent], other);
        } else {
            hf_bits_add(kept, node);
            targets[node] = hf_copy_child(&copy, targets[parent], node);
            hf_copy_note(&copy, targets[node], node);
        }
        hf_copy_weights(&copy, targets[node], node);
    }
    for (uint32_t node = 0; pruning.node_of && node < profile->node_count; node++)
        pruning.node_of[node] = hf_bits_has(kept, node) ? targets[node] : HF_NONE;
    hf_free(kept);
    hf_free(targets);
    hf_free(too_deep);
    hf_free(shares);
    return hf_copy_end(&copy);
}
