#include "heapsnap/blame/blame.h"

#include "heapsnap/owners/labels.h"

#include <stdlib.h>

hf_culprit hf_culprit_at(const hf_ledger *ledger, uint32_t holder)
{
    return (hf_culprit){holder,
                        hf_piles_up(ledger, holder) ? holder : hf_entries_of(ledger, holder)};
}

static int64_t weight_of(const hf_ledger *ledger, const int64_t *weights, uint32_t node)
{
    return weights ? weights[node] : llabs(hf_bytes_gained(ledger, node));
}

/* Whether naming the frame would say more than naming its parent. */
static bool is_telling_part(const hf_ledger *ledger, const hf_bits *openable, uint32_t node)
{
    bool is_field = !hf_is_contents(ledger->tree, node);
    if (hf_piles_up(ledger, node)) /* what each link of a list has is no part of its own */
        return is_field && !hf_piles_up(ledger, ledger->tree->parent[node]);
    return is_field || hf_bits_has(openable, node) ||
           hf_ledger_frame(ledger, node).type == HF_FRAME_SCOPE;
}

hf_bits *hf_find_openable(const hf_ledger *ledger, const int64_t *weights)
{
    enum { LEAST_SHARE = 16 };
    const hf_profile *tree = ledger->tree;
    hf_bits *openable = hf_bits_new(tree->node_count);
    int64_t *in_parts = HF_NEW_ZEROED(int64_t, tree->node_count);
    for (uint32_t node = tree->node_count; node-- > 0;) {
        int64_t weight = weight_of(ledger, weights, node);
        if (hf_ledger_frame(ledger, node).kind == HF_KIND_GROUP || in_parts[node] > weight / 4 * 3)
            hf_bits_add(openable, node);
        uint32_t parent = tree->parent[node];
        if (weight && weight >= weight_of(ledger, weights, parent) / LEAST_SHARE &&
            is_telling_part(ledger, openable, node))
            in_parts[parent] += weight;
    }
    hf_free(in_parts);
    return openable;
}

hf_indexes hf_split_blame(const hf_ledger *ledger, const hf_bits *openable, uint32_t from)
{
    hf_indexes found = {0};
    hf_indexes opened = {0};
    hf_indexes *list = hf_bits_has(openable, from) ? &opened : &found;
    HF_PUSH(list, from);
    for (size_t i = 0; i < opened.count; i++) {
        const uint32_t *first = ledger->children.first + opened.items[i];
        for (uint32_t at = first[0]; at < first[1]; at++) {
            list = hf_bits_has(openable, ledger->children.nodes[at]) ? &opened : &found;
            HF_PUSH(list, ledger->children.nodes[at]);
        }
    }
    hf_free(opened.items);
    return found;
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

uint32_t hf_callback_frame(const hf_ledger *ledger, uint32_t entries)
{
    hf_indexes frames = hf_entry_frames(ledger, entries);
    uint32_t found = HF_NONE;
    for (size_t i = 0; i < frames.count && found == HF_NONE; i++) {
        hf_frame frame = hf_ledger_frame(ledger, frames.items[i]);
        hf_frame holder = hf_ledger_frame(ledger, ledger->tree->parent[frames.items[i]]);
        bool is_called = frame.origin == HF_ORIGIN_PACKAGE && hf_is_timer(holder);
        if ((frame.type == HF_FRAME_FUNCTION || frame.type == HF_FRAME_SUSPENDED) &&
            (frame.origin == HF_ORIGIN_APP || is_called))
            found = frames.items[i];
    }
    hf_free(frames.items);
    return found;
}

uint32_t hf_culprit_head(const hf_ledger *ledger, hf_culprit culprit)
{
    uint32_t parent = ledger->tree->parent[culprit.holder];
    hf_frame above = hf_ledger_frame(ledger, parent);
    bool continues =
        culprit.entries == culprit.holder && hf_frame_is_named(above) &&
        hf_frame_class_hash(above) == hf_frame_class_hash(hf_ledger_frame(ledger, culprit.holder));
    return continues ? parent : culprit.holder;
}

/* Whether the app has a name for the frame, or for something on the way to it. */
static bool is_named_by_app(const hf_ledger *ledger, uint32_t node)
{
    for (; node != HF_ROOT; node = ledger->tree->parent[node]) {
        hf_frame holder = hf_ledger_frame(ledger, ledger->tree->parent[node]);
        if (hf_frame_is_named(hf_ledger_frame(ledger, node)) &&
            (holder.origin == HF_ORIGIN_APP || holder.type == HF_FRAME_GLOBAL))
            return true;
    }
    return false;
}

/* The timer or observer that the entries are, or that each of them holds; else HF_NONE. */
static uint32_t keeper_of(const hf_ledger *ledger, uint32_t entries, uint32_t callback)
{
    for (uint32_t at = callback == HF_NONE ? entries : callback; at != HF_NONE;
         at = at == entries ? HF_NONE : ledger->tree->parent[at])
        if (hf_is_timer(hf_ledger_frame(ledger, at)) || hf_is_observer(hf_ledger_frame(ledger, at)))
            return at;
    return HF_NONE;
}

void hf_write_culprit_name(hf_sink *out, const hf_ledger *ledger, hf_culprit culprit)
{
    size_t start = out->length;
    uint32_t head = hf_culprit_head(ledger, culprit);
    hf_write_holder_name(out, ledger->tree, head);
    if (culprit.entries == HF_NONE || is_named_by_app(ledger, head))
        return;
    uint32_t callback = hf_callback_frame(ledger, culprit.entries);
    uint32_t keeper = keeper_of(ledger, culprit.entries, callback);
    if (keeper != HF_NONE) {
        out->length = start;
        hf_sink_write(out, hf_ledger_frame(ledger, keeper).class_name);
    }
    hf_text name =
        callback == HF_NONE ? (hf_text){0} : hf_ledger_frame(ledger, callback).class_name;
    if (name.length && !hf_text_is(name, "anonymous") &&
        !hf_text_equal(name, hf_text_drop(hf_sink_contents(out), start)))
        hf_sink_printf(out, HF_PATH_SEPARATOR "%.*s", HF_TEXT_ARGS(name));
}
