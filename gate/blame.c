/*
 * Follows the bytes down the tree, and stops at the first frame whose objects have become more:
 * all below it is only their contents.
 */
#include "gate/blame.h"

#include "heapsnap/owners/labels.h"
#include "heapsnap/owners/slots.h"

/* A holder is named if it has at least one part in this many of the bytes to explain. */
enum { LEAST_SHARE = 12 };

/* An item, and the part of the bytes that it has to explain. */
typedef struct {
    uint32_t item;
    int64_t bytes;
} lead;

typedef struct {
    const hf_comparison *comparison;
    const hf_tally *tally;
    int64_t floor_bytes;
    HF_ARRAY(lead) leads;
    hf_blame out;
} search;

/* The child at this place among the item's, or HF_NONE after the last. */
static uint32_t nth_child(const search *s, uint32_t item, uint32_t place)
{
    const hf_children *children = &s->comparison->children;
    uint32_t at = children->first[item] + place;
    return at < children->first[item + 1] ? children->nodes[at] : HF_NONE;
}

static int64_t bytes_of(const search *s, uint32_t item)
{
    hf_change change = s->comparison->changes[item];
    if (!s->out.is_growth)
        return change.bytes;
    return hf_growth_of(change) > change.unlisted_bytes ? hf_growth_of(change) : 0;
}

static int64_t objects_of(const search *s, uint32_t item)
{
    int64_t before = s->out.is_growth ? s->comparison->changes[item].count_before : 0;
    return s->tally->items.items[item].count - before;
}

static bool is_counted(const search *s, uint32_t item)
{
    return s->comparison->changes[item].standing == HF_COUNTED &&
           hf_item_is_held(s->tally->items.items[item]);
}

/* One new room among hundreds does not explain why all the rooms are bigger. */
static bool piles_up(const search *s, uint32_t item)
{
    int64_t count = s->tally->items.items[item].count;
    int64_t bytes = s->comparison->changes[item].bytes;
    return count >= 2 && bytes > 0 && objects_of(s, item) > 0 &&
           (double)objects_of(s, item) / (double)count * 5 >=
               (double)bytes_of(s, item) / (double)bytes;
}

/* Whether it is its parent's contents, as an array's elements are, and no field of it. */
static bool is_contents(const search *s, uint32_t item)
{
    hf_text slot = hf_parse_label(hf_item_frame(s->tally, item)).slot;
    return s->tally->items.items[s->tally->tree->parent[item]].type == HF_ITEM_HOLDER &&
           (!slot.length || hf_text_starts(slot, "(") || hf_text_is(slot, HF_ELEMENT_SLOT) ||
            hf_text_is(slot, HF_KEY_SLOT) || hf_text_is(slot, HF_WEAK_VALUE_SLOT));
}

/* The nearest of the app's functions that there is about one of for each entry. */
static uint32_t find_callback(const search *s, uint32_t entries)
{
    enum { MOST_VISITED = 500 };
    hf_indexes queue = {0};
    HF_PUSH(&queue, entries);
    uint32_t found = HF_NONE;
    for (size_t i = 0; i < queue.count && i < MOST_VISITED && found == HF_NONE; i++) {
        hf_frame frame = hf_item_frame(s->tally, queue.items[i]);
        if ((frame.kind == HF_KIND_FUNCTION || frame.kind == HF_KIND_SCOPE) &&
            hf_kind_of_script(frame.file) == HF_KIND_APP_CODE)
            found = queue.items[i];
        for (uint32_t n = 0, child; (child = nth_child(s, queue.items[i], n)) != HF_NONE; n++)
            if (objects_of(s, child) > objects_of(s, entries) / 10)
                HF_PUSH(&queue, child);
    }
    hf_free(queue.items);
    return found;
}

static hf_text kind_at(const search *s, uint32_t item)
{
    return hf_parse_label(hf_item_frame(s->tally, item)).kind;
}

/* A list that is reached from both of its ends is in two frames of one kind. */
static int64_t objects_like(const search *s, uint32_t entries)
{
    uint32_t holder = s->tally->tree->parent[entries];
    int64_t count = 0;
    for (uint32_t n = 0, child; (child = nth_child(s, holder, n)) != HF_NONE; n++)
        if (piles_up(s, child) && hf_text_equal(kind_at(s, child), kind_at(s, entries)))
            count += objects_of(s, child);
    return count;
}

static void accuse(search *s, lead holder, uint32_t entries)
{
    hf_culprit culprit = {holder.item, holder.bytes, entries, 0, HF_NONE};
    if (entries != HF_NONE) {
        culprit.entry_count = objects_of(s, entries);
        if (entries != holder.item)
            culprit.entry_count = HF_MAX(culprit.entry_count, objects_like(s, entries));
        culprit.callback = find_callback(s, entries);
    }
    hf_blame *out = &s->out;
    size_t place = out->count;
    for (; place && out->culprits[place - 1].bytes < culprit.bytes; place--)
        if (place < HF_MOST_CULPRITS)
            out->culprits[place] = out->culprits[place - 1];
    if (place < HF_MOST_CULPRITS)
        out->culprits[place] = culprit;
    out->count = HF_MIN(out->count + 1, HF_MOST_CULPRITS);
}

static uint32_t largest_child(const search *s, uint32_t item)
{
    uint32_t largest = HF_NONE;
    for (uint32_t n = 0, child; (child = nth_child(s, item, n)) != HF_NONE; n++)
        if (is_counted(s, child) &&
            (largest == HF_NONE || bytes_of(s, child) > bytes_of(s, largest)))
            largest = child;
    return largest;
}

/* Accuses a holder if what is below it would say no more. */
static bool settle(search *s, lead at)
{
    uint32_t largest = largest_child(s, at.item);
    bool has_entries =
        largest != HF_NONE && piles_up(s, largest) &&
        (is_contents(s, largest) || objects_like(s, largest) * 4 > objects_of(s, largest) * 5);
    bool is_new = !s->out.is_growth || !s->comparison->changes[at.item].is_listed;
    if (piles_up(s, at.item))
        accuse(s, at, at.item);
    else if (has_entries)
        accuse(s, at, largest);
    else if (largest == HF_NONE || hf_item_frame(s->tally, at.item).kind == HF_KIND_BUFFER ||
             (is_new && bytes_of(s, largest) < at.bytes / 2))
        accuse(s, at, HF_NONE);
    else
        return false;
    return true;
}

/* A child gets no more than its parent has: its siblings may have lost the rest to it. */
static void follow(search *s, lead at)
{
    hf_item_type type = s->tally->items.items[at.item].type;
    if (type == HF_ITEM_HOLDER && settle(s, at))
        return;
    int64_t rest = at.bytes;
    for (uint32_t n = 0, child; (child = nth_child(s, at.item, n)) != HF_NONE; n++) {
        int64_t bytes = bytes_of(s, child);
        if (!is_counted(s, child) || bytes < s->floor_bytes)
            continue;
        HF_PUSH(&s->leads, (lead){child, type == HF_ITEM_HOLDER ? HF_MIN(bytes, at.bytes) : bytes});
        rest -= bytes;
    }
    if (rest >= s->floor_bytes && rest > at.bytes / 2 && at.item != HF_ROOT)
        accuse(s, (lead){at.item, rest}, HF_NONE);
}

/* The frame that has the most objects of a class, or has gained the most. */
static void follow_class(search *s, uint32_t class_item)
{
    hf_text name = hf_item_frame(s->tally, class_item).name;
    uint32_t most = HF_NONE;
    for (uint32_t at = 1; at < s->tally->items.count; at++)
        if (is_counted(s, at) && objects_of(s, at) > (most == HF_NONE ? 0 : objects_of(s, most)) &&
            hf_text_equal(kind_at(s, at), name))
            most = at;
    if (most != HF_NONE)
        accuse(
            s,
            (lead){is_contents(s, most) ? s->tally->tree->parent[most] : most, bytes_of(s, most)},
            most);
}

hf_blame hf_find_blame(const hf_comparison *comparison, uint32_t item, bool is_growth)
{
    search s = {.comparison = comparison, .tally = comparison->tally, .out.is_growth = is_growth};
    hf_item subject = s.tally->items.items[item];
    s.floor_bytes = bytes_of(&s, item) / LEAST_SHARE + 1;
    if (subject.type == HF_ITEM_CLASS)
        follow_class(&s, item);
    else if (hf_item_is_held(subject) && bytes_of(&s, item) > 0)
        HF_PUSH(&s.leads, (lead){item, bytes_of(&s, item)});
    for (size_t i = 0; i < s.leads.count; i++)
        follow(&s, s.leads.items[i]);
    hf_free(s.leads.items);
    return s.out;
}
