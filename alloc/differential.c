#include "alloc/differential.h"

#include "alloc/copy.h"
#include "alloc/frame_match.h"
#include "alloc/merge.h"

/* The same nodes, under the same numbers, and their notes. No metric. */
static hf_profile *copy_shape(const hf_profile *profile)
{
    hf_copy copy = hf_copy_into(hf_profile_new(), profile);
    copy.to->caveat = profile->caveat;
    if (profile->notes)
        hf_profile_enable_notes(copy.to);
    for (uint32_t node = 1; node < profile->node_count; node++)
        hf_copy_note(&copy, hf_copy_child(&copy, profile->parent[node], node), node);
    return hf_copy_end(&copy);
}

/* Gives each node of `before` its place in `both`, which so far is a copy of `after`. */
static uint32_t *add_nodes(hf_profile *both, const hf_profile *before, const hf_profile *after)
{
    hf_copy copy = hf_copy_into(both, before);
    if (before->notes && after->notes) /* views of heaps, which the caller has lined up */
        return hf_copy_nodes(&copy);
    uint32_t *matches = hf_match_frames(before, after);
    for (uint32_t i = 0; i < hf_profile_frame_count(before); i++) {
        if (matches[i] == HF_NONE)
            continue;
        hf_frame match = hf_profile_frame(after, matches[i]);
        if (match.kind == hf_profile_frame(before, i).kind)
            copy.frames[i] = hf_profile_intern(both, match);
    }
    hf_free(matches);
    return hf_copy_nodes(&copy);
}

hf_status hf_profile_compare(hf_profile **out, const hf_profile *before, const hf_profile *after,
                             uint32_t metric, hf_error *err)
{
    *out = NULL;
    const hf_metric *new = &after->metrics.items[metric];
    uint32_t old_metric = hf_profile_find_metric(before, hf_text_of(new->name));
    if (old_metric == HF_NONE)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "it measures \"%s\", which cannot be compared with \"%s\"\n"
                       "Give two files of one kind, or name a --metric that both have.",
                       before->metrics.items[before->default_metric].name, new->name);

    hf_profile *both = copy_shape(after);
    uint32_t *targets = add_nodes(both, before, after);

    /* Adding weights may change a metric to a finer unit. Both metrics must end in the same one, so
     * "after" starts with the unit that "before" ends in. */
    uint32_t base = hf_profile_add_metric(both, hf_text_of("before"), new->unit);
    hf_status status = hf_profile_add_weights(both, base, &before->metrics.items[old_metric],
                                              targets, before->node_count, err);
    both->default_metric =
        hf_profile_add_metric(both, hf_text_of("after"), both->metrics.items[base].unit);
    HF_RESIZE(targets, after->node_count);
    for (uint32_t node = 0; node < after->node_count; node++)
        targets[node] = node;
    if (status == HF_OK)
        status = hf_profile_add_weights(both, both->default_metric, new, targets, after->node_count,
                                        err);
    hf_free(targets);
    if (status == HF_OK)
        *out = both;
    else
        hf_profile_free(both);
    return status;
}

hf_measure hf_differential_measure(const hf_profile *profile)
{
    hf_measure measure = {hf_profile_find_metric(profile, hf_text_of("after")),
                          hf_profile_find_metric(profile, hf_text_of("before"))};
    if (measure.metric == HF_NONE || measure.base == HF_NONE)
        return (hf_measure){profile->default_metric, HF_NONE};
    return measure;
}

hf_profile *hf_profile_growth(const hf_profile *differential)
{
    hf_measure measure = hf_differential_measure(differential);
    const hf_metric *before = &differential->metrics.items[measure.base];
    const hf_metric *after = &differential->metrics.items[measure.metric];
    hf_profile *growth = copy_shape(differential);
    uint32_t metric = hf_profile_add_metric(growth, hf_text_of("growth"), after->unit);
    for (uint32_t node = 0; node < differential->node_count; node++)
        hf_profile_add(growth, metric, node, HF_MAX(0, after->self[node] - before->self[node]));
    /* These figures describe the newer heap, but in this graph they would be read as growth. */
    for (uint32_t node = 0; growth->notes && node < growth->node_count; node++) {
        growth->notes[node].object_count = 0;
        growth->notes[node].retained_bytes = 0;
    }
    return growth;
}
