#include "gate/translate.h"

#include "base/bits.h"
#include "base/privacy.h"
#include "gate/merge.h"
#include "heapsnap/owners/files.h"

#include <math.h>

static bool is_in_run(const hf_tally *run, uint32_t item)
{
    return item != HF_NONE && run->items.items[item].bytes.high > 0;
}

/* `.alice: Session` is now `[key]: Session`, and a method `.alice()` is `[key]: [key]()`. */
static uint32_t find_hidden(const hf_tally *run, uint32_t parent, hf_frame frame)
{
    hf_frame ways[] = {frame, frame, frame};
    if (frame.slot_name.length && frame.slot != HF_SLOT_VARIABLE) {
        ways[0].slot = ways[2].slot = HF_SLOT_KEY;
        ways[0].slot_name.length = ways[2].slot_name.length = 0;
    }
    ways[1].class_name = ways[2].class_name = hf_text_of(HF_HIDDEN_NAME);
    if (frame.type == HF_FRAME_CALL) /* a row of the classes, which has only a name */
        ways[1].type = HF_FRAME_INSTANCE;
    uint32_t found = HF_NONE;
    hf_sink label = {0};
    for (size_t i = 0; i < HF_COUNT(ways) && !is_in_run(run, found); i++)
        found = hf_tally_find(run, parent, hf_frame_labelled(&label, ways[i]).name);
    hf_sink_free(&label);
    return found;
}

/* The variables of this label at the top of the bundles' sources. The caller frees the items. */
static hf_indexes find_in_sources(const hf_tally *run, hf_text label)
{
    hf_indexes found = {0};
    hf_map met = {0}; /* a source may be in several bundles */
    for (size_t i = 0; i < run->bundled.count; i++) {
        uint32_t item = hf_tally_find(run, run->bundled.items[i].file, label);
        if (is_in_run(run, item) && hf_map_add(&met, item, 1) == 1)
            HF_PUSH(&found, item);
    }
    hf_map_clear(&met);
    return found;
}

/* The file that has what is left in the bundles besides their sources, or HF_NONE. */
static uint32_t rest_of_bundles(const hf_tally *run)
{
    uint32_t app = hf_tally_find(run, HF_ROOT, hf_fixed_frame(HF_FRAME_APP).name);
    return hf_tally_find(run, app, hf_text_of(HF_BUNDLES_FILE));
}

/* A bundle's name may change with each build, so any file that the run lacks is taken for one. */
static bool is_whole_bundle(const hf_tally *run, const hf_tally *baseline, uint32_t at,
                            uint32_t parent)
{
    return baseline->is_version_1 && hf_item_is_app_file(baseline->items.items[at]) &&
           rest_of_bundles(run) != HF_NONE &&
           !is_in_run(run, hf_tally_find(run, parent, hf_item_frame(baseline, at).name));
}

/* Whether the item is in a file that version 1 listed whole. */
static bool is_in_bundle(const hf_tally *run, const hf_tally *baseline, const uint32_t *places,
                         uint32_t at)
{
    while (baseline->items.items[at].type == HF_ITEM_HOLDER)
        at = baseline->tree->parent[at];
    return baseline->is_version_1 && places[at] == rest_of_bundles(run);
}

/* What the run calls an item whose own name it lacks, or HF_NONE. */
static uint32_t find_other_name(const hf_tally *run, const hf_tally *baseline,
                                const uint32_t *places, uint32_t at)
{
    hf_item item = baseline->items.items[at];
    hf_frame frame = hf_item_frame(baseline, at);
    uint32_t parent = places[baseline->tree->parent[at]];
    if (item.type != HF_ITEM_HOLDER && item.type != HF_ITEM_CLASS)
        return HF_NONE;
    if ((frame.slot != HF_SLOT_VARIABLE && parent != rest_of_bundles(run)) ||
        !is_in_bundle(run, baseline, places, at))
        return find_hidden(run, parent, frame);
    hf_indexes found = find_in_sources(run, frame.name);
    uint32_t first = found.count ? found.items[0] : HF_NONE;
    hf_free(found.items);
    return first;
}

uint32_t *hf_translate_baseline(hf_tally *run, const hf_tally *baseline)
{
    uint32_t *places = hf_tally_merge(run, baseline);
    for (uint32_t at = 1; at < baseline->items.count; at++) {
        uint32_t parent = places[baseline->tree->parent[at]];
        if (is_whole_bundle(run, baseline, at, parent))
            places[at] = rest_of_bundles(run);
        else if (run->tree->parent[places[at]] != parent)
            places[at] = hf_tally_child(run, parent, hf_item_frame(baseline, at));
        if (baseline->is_profile || is_in_run(run, places[at]))
            continue;
        uint32_t other = find_other_name(run, baseline, places, at);
        if (is_in_run(run, other))
            places[at] = other;
    }
    return places;
}

static void add_along_path(hf_comparison *c, uint32_t item, hf_band bytes, double share)
{
    for (; item != HF_ROOT; item = c->tally->tree->parent[item]) {
        c->changes[item].before.low += llround((double)bytes.low * share);
        c->changes[item].before.high += llround((double)bytes.high * share);
    }
}

/*
 * Takes a variable's earlier size from its bundle to its source. A bundle has one line for all
 * its variables of one name, so those share the size as they share today's.
 */
static void move_to_sources(hf_comparison *c, hf_bits *is_in_doubt, const uint32_t *places,
                            uint32_t at)
{
    hf_band bytes = c->baseline->items.items[at].bytes;
    hf_indexes found = find_in_sources(c->tally, hf_item_frame(c->baseline, at).name);
    int64_t total = 0;
    for (size_t i = 0; i < found.count; i++)
        total += c->changes[found.items[i]].bytes;
    add_along_path(c, places[c->baseline->tree->parent[at]], bytes, -1);
    c->changes[places[at]].before.low -= bytes.low;
    c->changes[places[at]].before.high -= bytes.high;
    for (size_t i = 0; i < found.count; i++) {
        hf_change *change = &c->changes[found.items[i]];
        add_along_path(c, found.items[i], bytes, (double)change->bytes / (double)total);
        for (uint32_t up = found.items[i]; up != HF_ROOT; up = c->tally->tree->parent[up])
            c->changes[up].is_listed = true;
        if (found.count > 1)
            hf_bits_add(is_in_doubt, found.items[i]);
    }
    hf_free(found.items);
}

/* Gives the items their earlier sizes, and marks those whose contents have only a share of one. */
static void enter_sizes(hf_comparison *c, hf_bits *is_in_doubt, const uint32_t *places)
{
    const hf_tally *baseline = c->baseline;
    for (uint32_t at = 0; at < baseline->items.count; at++) {
        hf_change *change = &c->changes[places[at]];
        change->is_listed = true;
        change->before.low += baseline->items.items[at].bytes.low;
        change->before.high += baseline->items.items[at].bytes.high;
        change->count_before += baseline->items.items[at].count;
        if (at != HF_ROOT &&
            c->tally->tree->parent[places[at]] != places[baseline->tree->parent[at]])
            move_to_sources(c, is_in_doubt, places, at);
    }
}

static void allow_for_small_items(hf_comparison *c)
{
    for (uint32_t at = 1; at < c->tally->items.count; at++) {
        hf_item item = c->tally->items.items[at];
        hf_change above = c->changes[c->tally->tree->parent[at]];
        int64_t most = c->baseline->unlisted_bytes[hf_item_detail(item)];
        if (hf_item_is_held(item) && item.type != HF_ITEM_GROUP)
            most = HF_MIN(most, above.before.high + above.unlisted_bytes);
        c->changes[at].unlisted_bytes = c->changes[at].is_listed ? 0 : most;
    }
}

/* Per item: the bytes that it had, less those that its children have kept. */
static int64_t *find_unexplained_bytes(const hf_comparison *c)
{
    int64_t *bytes = HF_NEW_ZEROED(int64_t, c->tally->items.count);
    for (uint32_t at = 0; at < c->tally->items.count; at++) {
        hf_change change = c->changes[at];
        bytes[at] += change.before.high;
        if (at != HF_ROOT)
            bytes[c->tally->tree->parent[at]] -= HF_MIN(change.before.high, change.bytes);
    }
    return bytes;
}

static void allow(hf_comparison *c, uint32_t item, int64_t bytes)
{
    c->changes[item].unlisted_bytes = HF_MAX(c->changes[item].unlisted_bytes, bytes);
}

/* The small variables of a bundle were not listed, and may be in any of its sources. */
static void allow_for_bundles(hf_comparison *c)
{
    const hf_tally *run = c->tally;
    uint32_t rest = rest_of_bundles(run);
    for (size_t i = 0; rest != HF_NONE && i < run->bundled.count; i++)
        for (uint32_t at = run->bundled.items[i].file;
             at != rest && run->items.items[at].type != HF_ITEM_GROUP; at = run->tree->parent[at])
            allow(c, at, c->changes[rest].before.high - c->changes[rest].bytes);
}

/*
 * An item that the baseline lacks may have been listed under another name, so it is allowed part of
 * its parent's earlier size.
 */
static void allow_for_other_names(hf_comparison *c, hf_bits *is_in_doubt, const uint32_t *places)
{
    const hf_tally *run = c->tally;
    hf_bits *had_names = hf_bits_new(run->items.count); /* and it left out the small keys */
    hf_bits *had_ids = hf_bits_new(run->items.count);   /* of elements that now go by their tags */
    for (uint32_t at = 1; at < c->baseline->items.count; at++) {
        hf_frame frame = hf_item_frame(c->baseline, at);
        if (frame.slot != hf_item_frame(run, places[at]).slot)
            hf_bits_add(had_names, places[at]);
        if (frame.slot == HF_SLOT_NONE && hf_text_contains(frame.name, "#") &&
            !is_in_run(run, places[at]))
            hf_bits_add(had_ids, run->tree->parent[places[at]]);
    }
    int64_t *unexplained = find_unexplained_bytes(c);
    for (uint32_t at = 1; at < run->items.count; at++) {
        uint32_t parent = run->tree->parent[at];
        hf_frame frame = hf_item_frame(run, at);
        bool is_in_page = frame.type == HF_FRAME_DOM_NODE || frame.type == HF_FRAME_COMPONENT;
        bool is_key =
            frame.slot == HF_SLOT_KEY && (!c->changes[at].is_listed || hf_bits_has(had_names, at));
        bool inherits = hf_bits_has(is_in_doubt, parent);
        if (!is_key && !inherits &&
            !(is_in_page && (c->baseline->is_version_1 || hf_bits_has(had_ids, parent))))
            continue;
        allow(c, at, unexplained[parent] + (inherits ? c->changes[parent].unlisted_bytes : 0));
        hf_bits_add(is_in_doubt, at);
    }
    hf_free(unexplained);
    hf_free(had_ids);
    hf_free(had_names);
}

void hf_enter_baseline(hf_comparison *comparison, const uint32_t *places)
{
    hf_bits *is_in_doubt = hf_bits_new(comparison->tally->items.count);
    enter_sizes(comparison, is_in_doubt, places);
    allow_for_small_items(comparison);
    allow_for_other_names(comparison, is_in_doubt, places);
    if (comparison->baseline->is_version_1)
        allow_for_bundles(comparison);
    hf_free(is_in_doubt);
}
