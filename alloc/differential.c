#include "alloc/differential.h"

#include "alloc/copy.h"
#include "alloc/merge.h"

/* One of the two profiles, with each node's children in order of key and then of line. */
typedef struct {
    const hf_profile *profile;
    uint32_t *keys; /* per frame: equal for frames that differ only in line and folder */
    hf_children children;
} side;

/* Some siblings of one side, in that order. */
typedef struct {
    const side *side;
    const uint32_t *nodes;
    uint32_t count;
} siblings;

static uint32_t key_of(const side *of, uint32_t node)
{
    return of->keys[of->profile->frame[node]];
}

static uint64_t place_of(const side *of, uint32_t node)
{
    hf_frame frame = hf_profile_node_frame(of->profile, node);
    return hf_pair(frame.line, frame.column);
}

static int by_key_and_place(const void *context, uint32_t a, uint32_t b)
{
    const side *of = context;
    int order = HF_ORDER(key_of(of, a), key_of(of, b));
    order = order ? order : HF_ORDER(place_of(of, a), place_of(of, b));
    if (order)
        return order;
    hf_frame first = hf_profile_node_frame(of->profile, a);
    hf_frame second = hf_profile_node_frame(of->profile, b);
    order = hf_text_compare(first.file, second.file);
    return order ? order : HF_ORDER(first.kind, second.kind);
}

static side side_of(const hf_profile *profile, hf_strings *keys)
{
    side out = {profile, HF_NEW(uint32_t, hf_profile_frame_count(profile)), {0}};
    hf_sink key = {0};
    for (uint32_t i = 0; i < hf_profile_frame_count(profile); i++) {
        hf_frame frame = hf_profile_frame(profile, i);
        hf_sink_write(hf_sink_reset(&key), frame.name);
        hf_sink_putc(&key, '\0');
        hf_sink_write(&key, hf_short_path(frame.file));
        out.keys[i] = hf_strings_intern(keys, hf_sink_contents(&key));
    }
    hf_sink_free(&key);
    out.children = hf_children_sorted(profile, by_key_and_place, &out);
    return out;
}

static void clear_side(side *of)
{
    hf_free(of->keys);
    hf_children_clear(&of->children);
}

static siblings children_of(const side *of, uint32_t node)
{
    const uint32_t *first = of->children.first;
    return (siblings){of, of->children.nodes + first[node], first[node + 1] - first[node]};
}

/* Takes from the front of `rest` the siblings with this key, and any with a lower one. */
static siblings take_namesakes(siblings *rest, uint32_t key)
{
    siblings out = {rest->side, rest->nodes, 0};
    for (; rest->count && key_of(rest->side, rest->nodes[0]) <= key; rest->nodes++, rest->count--) {
        if (key_of(rest->side, rest->nodes[0]) == key)
            out.count++;
        else
            out.nodes++;
    }
    return out;
}

/*
 * Pairs siblings that have one name, such as a file's anonymous functions. As many before as after
 * pair up in order. Otherwise those that have not moved pair up first.
 */
static void match_namesakes(uint32_t *matches, siblings old, siblings new)
{
    if (old.count == new.count) {
        for (uint32_t i = 0; i < old.count; i++)
            matches[old.nodes[i]] = new.nodes[i];
        return;
    }
    hf_indexes moved = {0};
    for (uint32_t i = 0, j = 0; j < new.count; j++) {
        uint64_t place = place_of(new.side, new.nodes[j]);
        while (i < old.count && place_of(old.side, old.nodes[i]) < place)
            i++;
        if (i < old.count && place_of(old.side, old.nodes[i]) == place)
            matches[old.nodes[i++]] = new.nodes[j];
        else
            HF_PUSH(&moved, new.nodes[j]);
    }
    for (uint32_t i = 0, j = 0; i < old.count && j < moved.count; i++)
        if (matches[old.nodes[i]] == HF_NONE)
            matches[old.nodes[i]] = moved.items[j++];
    hf_free(moved.items);
}

/* For each node of `before`, the same one in `after` or HF_NONE. */
static uint32_t *match_nodes(const hf_profile *before, const hf_profile *after)
{
    hf_strings keys = {0};
    side old = side_of(before, &keys);
    side new = side_of(after, &keys);
    hf_strings_clear(&keys);
    uint32_t *matches = hf_new_indexes(before->node_count);
    matches[HF_ROOT] = HF_ROOT;
    for (uint32_t node = 0; node < before->node_count; node++) {
        if (matches[node] == HF_NONE)
            continue;
        siblings old_rest = children_of(&old, node);
        siblings new_rest = children_of(&new, matches[node]);
        while (old_rest.count) {
            uint32_t key = key_of(&old, old_rest.nodes[0]);
            match_namesakes(matches, take_namesakes(&old_rest, key),
                            take_namesakes(&new_rest, key));
        }
    }
    clear_side(&old);
    clear_side(&new);
    return matches;
}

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
    hf_copy copy = hf_copy_into(both, before);
    uint32_t *targets = match_nodes(before, after);
    for (uint32_t node = 1; node < before->node_count; node++)
        if (targets[node] == HF_NONE)
            targets[node] = hf_copy_child(&copy, targets[before->parent[node]], node);
    hf_copy_end(&copy);

    /* Each addition ends in the finer unit, so the second starts from the first one's. */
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
    /* Counts and retained sizes are of the whole, and would be read as growth. */
    hf_free(growth->notes);
    growth->notes = NULL;
    return growth;
}
