/*
 * An app's files are named from the folder that they have in common, so one more file can put
 * "src/" before all the others. Files with the same last name vote on what has changed.
 */
#include "gate/merge.h"

/* The leading folders that a name has in one tally, and those that it has in the other. */
typedef struct {
    hf_text from, into;
} shift;

typedef struct {
    hf_strings texts;
    hf_map votes; /* by shift */
    uint64_t best, best_votes;
} election;

static hf_text folder_of(hf_text path)
{
    return hf_text_take(path, path.length - hf_base_name(path).length);
}

/* Removes the folders and the name that both paths end in. */
static shift difference(hf_text from, hf_text into)
{
    shift found = {folder_of(from), folder_of(into)};
    while (found.from.length && found.into.length) {
        hf_text a = hf_text_take(found.from, found.from.length - 1);
        hf_text b = hf_text_take(found.into, found.into.length - 1);
        if (!hf_text_equal(hf_base_name(a), hf_base_name(b)))
            break;
        found = (shift){folder_of(a), folder_of(b)};
    }
    return found;
}

static void vote(election *e, shift choice)
{
    uint32_t from = hf_strings_intern(&e->texts, choice.from);
    uint64_t key = hf_pair(from, hf_strings_intern(&e->texts, choice.into));
    uint64_t votes = hf_map_add(&e->votes, key, 1);
    bool is_none = !choice.from.length && !choice.into.length;
    if (votes > e->best_votes || (votes == e->best_votes && is_none)) {
        e->best = key;
        e->best_votes = votes;
    }
}

/* Its texts are the election's. */
static shift elect(election *e, const hf_tally *into, const hf_tally *from)
{
    enum { MOST_NAMESAKES = 8 }; /* a name as common as index.js says little */
    hf_map latest = {0};
    uint32_t *namesake = hf_new_indexes(into->items.count);
    for (uint32_t item = 0; item < into->items.count; item++) {
        if (!hf_item_is_app_file(into->items.items[item]))
            continue;
        uint32_t name = hf_strings_intern(&e->texts, hf_base_name(hf_item_frame(into, item).name));
        namesake[item] = hf_map_index(&latest, name);
        hf_map_put(&latest, name, item);
    }
    for (uint32_t item = 0; item < from->items.count; item++) {
        if (!hf_item_is_app_file(from->items.items[item]))
            continue;
        hf_text path = hf_item_frame(from, item).name;
        uint32_t other = hf_map_index(&latest, hf_strings_intern(&e->texts, hf_base_name(path)));
        for (int i = 0; other != HF_NONE && i < MOST_NAMESAKES; i++, other = namesake[other])
            vote(e, difference(path, hf_item_frame(into, other).name));
    }
    hf_free(namesake);
    hf_map_clear(&latest);
    if (!e->best_votes)
        return (shift){0};
    return (shift){hf_strings_get(&e->texts, (uint32_t)(e->best >> 32)),
                   hf_strings_get(&e->texts, (uint32_t)e->best)};
}

uint32_t *hf_tally_merge(hf_tally *into, const hf_tally *from)
{
    election e = {0};
    shift folders = elect(&e, into, from);
    hf_sink name = {0};
    uint32_t *places = HF_NEW_ZEROED(uint32_t, from->items.count);
    for (uint32_t item = 1; item < from->items.count; item++) {
        hf_frame frame = hf_item_frame(from, item);
        if (hf_item_is_app_file(from->items.items[item]) &&
            hf_text_equal(hf_text_take(frame.name, folders.from.length), folders.from)) {
            hf_sink_write(hf_sink_reset(&name), folders.into);
            hf_sink_write(&name, hf_text_drop(frame.name, folders.from.length));
            frame.name = hf_sink_contents(&name);
        }
        places[item] = hf_tally_child(into, places[from->tree->parent[item]], frame);
    }
    hf_sink_free(&name);
    hf_strings_clear(&e.texts);
    hf_map_clear(&e.votes);
    return places;
}

void hf_tally_add_run(hf_tally *into, const hf_tally *run)
{
    uint32_t *places = hf_tally_merge(into, run);
    int64_t *bytes = HF_NEW_ZEROED(int64_t, into->items.count);
    for (uint32_t item = 0; item < run->items.count; item++) {
        hf_item *same = &into->items.items[places[item]];
        same->count = HF_MAX(same->count, run->items.items[item].count);
        bytes[places[item]] += run->items.items[item].bytes.high;
    }
    for (uint32_t item = 0; item < into->items.count; item++) {
        hf_band *band = &into->items.items[item].bytes;
        *band = (hf_band){HF_MIN(band->low, bytes[item]), HF_MAX(band->high, bytes[item])};
    }
    into->run_count++;
    into->sample_bytes = HF_MAX(into->sample_bytes, run->sample_bytes);
    hf_free(bytes);
    hf_free(places);
}
