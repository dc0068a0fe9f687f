#include "heapsnap/blame/blame.h"

#include "heapsnap/owners/labels.h"

#include <stdlib.h>

/* Whether naming the frame would say more than naming its parent. */
static bool is_telling_part(const hf_size_tree *sizes, const hf_bits *openable, uint32_t node)
{
    bool is_field = !hf_is_contents(sizes->tree, node);
    if (hf_piles_up(sizes, node)) /* what each link of a list has is no part of its own */
        return is_field && !hf_piles_up(sizes, sizes->tree->parent[node]);
    return is_field || hf_bits_has(openable, node) ||
           hf_size_tree_frame(sizes, node).type == HF_FRAME_SCOPE ||
           hf_entries_of(sizes, node) != HF_NONE;
}

hf_bits *hf_find_openable(const hf_size_tree *sizes)
{
    enum { LEAST_SHARE = 16 };
    const hf_profile *tree = sizes->tree;
    hf_bits *openable = hf_bits_new(tree->node_count);
    int64_t *in_parts = HF_NEW_ZEROED(int64_t, tree->node_count);
    for (uint32_t node = tree->node_count; node-- > 0;) {
        int64_t weight = llabs(hf_bytes_gained(sizes, node));
        if (hf_size_tree_frame(sizes, node).kind == HF_KIND_GROUP ||
            hf_is_nearly_all(in_parts[node], weight))
            hf_bits_add(openable, node);
        uint32_t parent = tree->parent[node];
        if (weight && weight >= llabs(hf_bytes_gained(sizes, parent)) / LEAST_SHARE &&
            is_telling_part(sizes, openable, node))
            in_parts[parent] += weight;
    }
    hf_free(in_parts);
    return openable;
}

bool hf_is_timer(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "Timeout") ||
           hf_frame_is_instance(frame, HF_ORIGIN_BROWSER, "DOMTimer");
}

bool hf_is_observer(hf_frame frame)
{
    return frame.type == HF_FRAME_INSTANCE && hf_text_ends(frame.class_name, "Observer") &&
           (frame.origin == HF_ORIGIN_BROWSER || frame.origin == HF_ORIGIN_NODE);
}

bool hf_is_dom_listener(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_BROWSER, "EventListener") && !frame.detached;
}

bool hf_is_node_listener(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "Listener");
}

bool hf_is_event_map(hf_frame frame)
{
    return frame.slot == HF_SLOT_SYMBOL && hf_text_is(frame.slot_name, "kEvents");
}

static uint32_t callback_frame(const hf_size_tree *sizes, uint32_t entries)
{
    hf_indexes frames = hf_entry_frames(sizes, entries);
    uint32_t found = HF_NONE;
    for (size_t i = 0; i < frames.count && found == HF_NONE; i++) {
        hf_frame frame = hf_size_tree_frame(sizes, frames.items[i]);
        hf_frame holder = hf_size_tree_frame(sizes, sizes->tree->parent[frames.items[i]]);
        /* A script that a page injects has no file. */
        bool is_called = (frame.origin == HF_ORIGIN_PACKAGE || !frame.file.length) &&
                         (hf_is_timer(holder) || hf_is_dom_listener(holder));
        if ((frame.type == HF_FRAME_FUNCTION || frame.type == HF_FRAME_SUSPENDED) &&
            (frame.origin == HF_ORIGIN_APP || is_called))
            found = frames.items[i];
    }
    hf_free(frames.items);
    return found;
}

hf_culprit hf_culprit_with(const hf_size_tree *sizes, uint32_t holder, uint32_t entries)
{
    return (hf_culprit){holder, entries, callback_frame(sizes, entries)};
}

hf_culprit hf_culprit_at(const hf_size_tree *sizes, uint32_t holder)
{
    return hf_culprit_with(sizes, holder,
                           hf_piles_up(sizes, holder) ? holder : hf_entries_of(sizes, holder));
}

/* Node's EventTarget has its lists of listeners in `target[kEvents].get(name).next`. */
static uint32_t event_target_above(const hf_profile *tree, uint32_t node)
{
    if (!hf_is_node_listener(hf_profile_node_frame(tree, node)))
        return HF_NONE;
    for (int up = 0; up < 4 && node != HF_ROOT; up++, node = tree->parent[node])
        if (hf_is_event_map(hf_profile_node_frame(tree, node)))
            return tree->parent[node];
    return HF_NONE;
}

uint32_t hf_culprit_head(const hf_profile *tree, hf_culprit culprit)
{
    if (culprit.entries != culprit.holder)
        return culprit.holder;
    if (event_target_above(tree, culprit.holder) != HF_NONE)
        return event_target_above(tree, culprit.holder);
    uint32_t parent = tree->parent[culprit.holder];
    hf_frame above = hf_profile_node_frame(tree, parent);
    hf_frame link = hf_profile_node_frame(tree, culprit.holder);
    bool continues =
        hf_frame_is_named(above) && hf_frame_class_hash(above) == hf_frame_class_hash(link);
    return continues ? parent : culprit.holder;
}

/*
 * Whether the app has a name for the frame, or for something on the way to it. Every element leads
 * to its document and its window, and is no name for those.
 */
static bool is_named_by_app(const hf_profile *tree, uint32_t node)
{
    for (; node != HF_ROOT; node = tree->parent[node]) {
        hf_frame frame = hf_profile_node_frame(tree, node);
        hf_frame holder = hf_profile_node_frame(tree, tree->parent[node]);
        if (!hf_frame_is_named(frame) &&
            hf_frame_is_instance(frame, HF_ORIGIN_BROWSER, "HTMLDocument"))
            return false;
        hf_frame group = hf_profile_node_frame(tree, tree->parent[tree->parent[node]]);
        if (hf_frame_is_named(frame) &&
            (holder.origin == HF_ORIGIN_APP || holder.type == HF_FRAME_GLOBAL ||
             group.type == HF_FRAME_APP))
            return true;
    }
    return false;
}

bool hf_is_pending_activities(const hf_profile *tree, uint32_t node)
{
    return hf_profile_node_frame(tree, tree->parent[node]).type == HF_FRAME_HANDLES &&
           hf_text_is(hf_profile_node_frame(tree, node).class_name, "Pending activities");
}

uint32_t hf_culprit_runtime_holder(const hf_profile *tree, hf_culprit culprit)
{
    if (culprit.entries == HF_NONE || is_named_by_app(tree, hf_culprit_head(tree, culprit)))
        return HF_NONE;
    hf_frame entries = hf_profile_node_frame(tree, culprit.entries);
    if (entries.origin != HF_ORIGIN_NODE && entries.origin != HF_ORIGIN_BROWSER)
        return HF_NONE; /* a package's own table says more than a timer that each entry has */
    if (hf_is_dom_listener(entries) &&
        hf_profile_node_frame(tree, culprit.holder).type != HF_FRAME_DOM_NODE)
        return culprit.entries;
    for (uint32_t at = culprit.callback == HF_NONE ? culprit.entries : culprit.callback;
         at != HF_NONE; at = at == culprit.entries ? HF_NONE : tree->parent[at]) {
        hf_frame frame = hf_profile_node_frame(tree, at);
        if (hf_is_timer(frame) || hf_is_observer(frame))
            return at;
    }
    return hf_is_pending_activities(tree, culprit.holder) ? culprit.entries : HF_NONE;
}

void hf_write_culprit_name(hf_sink *out, const hf_profile *tree, hf_culprit culprit)
{
    size_t start = out->length;
    uint32_t head = hf_culprit_head(tree, culprit);
    uint32_t runtime_holder = hf_culprit_runtime_holder(tree, culprit);
    if (runtime_holder == HF_NONE)
        hf_write_holder_name(out, tree, head);
    else
        hf_sink_write(out, hf_profile_node_frame(tree, runtime_holder).class_name);
    if (culprit.callback == HF_NONE || is_named_by_app(tree, head))
        return;
    hf_text name = hf_profile_node_frame(tree, culprit.callback).class_name;
    if (name.length && !hf_text_is(name, "anonymous") &&
        !hf_text_equal(name, hf_text_drop(hf_sink_contents(out), start)))
        hf_sink_printf(out, HF_PATH_SEPARATOR "%.*s", HF_TEXT_ARGS(name));
}
