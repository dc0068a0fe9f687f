#include "heapsnap/leaks/merge.h"

#include "heapsnap/leaks/rows.h"
#include "heapsnap/verdict/known.h"

static hf_frame frame_at(const hf_profile *tree, uint32_t node)
{
    return hf_profile_node_frame(tree, node);
}

uint32_t hf_field_frame(const hf_profile *tree, uint32_t node)
{
    while (frame_at(tree, node).slot == HF_SLOT_ELEMENT || frame_at(tree, node).slot == HF_SLOT_KEY)
        node = tree->parent[node];
    return node;
}

bool hf_is_event_list(const hf_profile *tree, uint32_t node)
{
    hf_frame events = frame_at(tree, tree->parent[node]);
    return events.slot == HF_SLOT_PROPERTY && hf_text_is(events.slot_name, "_events") &&
           hf_frame_is_instance(frame_at(tree, node), HF_ORIGIN_LANGUAGE, "Array");
}

/* Sibling classes of a package, such as a Counter and a Histogram, count as one. */
static uint64_t owner_likeness(const hf_profile *tree, uint32_t owner)
{
    hf_frame frame = frame_at(tree, owner);
    if (frame.origin == HF_ORIGIN_PACKAGE)
        return hf_text_hash(
            hf_text_take(frame.file, frame.file.length - hf_base_name(frame.file).length));
    if (frame.file.length)
        return hf_frame_class_hash(frame) + hf_text_hash(frame.file);
    return tree->parent[owner]; /* plain objects are alike if they are side by side */
}

uint64_t hf_likeness(const hf_profile *tree, uint32_t node)
{
    if (hf_is_event_list(tree, node))
        return hf_mix(tree->parent[node]) | 1;
    uint32_t field = hf_field_frame(tree, node);
    hf_frame frame = frame_at(tree, field);
    if ((frame.slot != HF_SLOT_PROPERTY && frame.slot != HF_SLOT_SYMBOL) ||
        frame_at(tree, tree->parent[field]).kind == HF_KIND_GROUP)
        return 0;
    uint64_t hash =
        hf_mix(owner_likeness(tree, tree->parent[field])) + hf_text_hash(frame.slot_name);
    for (uint32_t at = node; at != tree->parent[field]; at = tree->parent[at])
        hash = hf_mix(hash) + frame_at(tree, at).kind;
    return hash | 1;
}

static bool have_like_entries(const hf_profile *tree, const hf_leak *a, const hf_leak *b)
{
    if (a->entries == HF_NONE || b->entries == HF_NONE)
        return a->entries == b->entries;
    return hf_frame_class_hash(frame_at(tree, a->entries)) ==
           hf_frame_class_hash(frame_at(tree, b->entries));
}

static bool are_like_holders(const hf_profile *tree, const hf_leak *a, const hf_leak *b)
{
    uint64_t likeness = hf_likeness(tree, a->pile);
    return likeness && likeness == hf_likeness(tree, b->pile) &&
           (hf_is_event_list(tree, a->pile) || have_like_entries(tree, a, b));
}

static uint32_t common_ancestor(const hf_profile *tree, uint32_t a, uint32_t b)
{
    while (a != b)
        *(a > b ? &a : &b) = tree->parent[HF_MAX(a, b)];
    return a;
}

static bool is_library_object(hf_frame frame)
{
    return frame.kind != HF_KIND_GROUP && frame.kind != HF_KIND_SCOPE && hf_is_in_library(frame);
}

static bool are_same_markup(const hf_profile *tree, const hf_leak *a, const hf_leak *b)
{
    return frame_at(tree, a->pile).kind == HF_KIND_DOM &&
           frame_at(tree, b->pile).kind == HF_KIND_DOM &&
           tree->parent[a->pile] == tree->parent[b->pile];
}

/* Two tables in one object or one file of a library, with nothing of the app's on the way. */
static bool are_in_one_library(const hf_profile *tree, const hf_leak *a, const hf_leak *b)
{
    uint32_t shared = common_ancestor(tree, a->pile, b->pile);
    for (uint32_t at = b->pile; at != shared; at = tree->parent[at])
        if (frame_at(tree, at).file.length && !is_library_object(frame_at(tree, at)))
            return false;
    hf_frame above = frame_at(tree, shared);
    bool are_variables = tree->parent[a->pile] == shared && tree->parent[b->pile] == shared;
    return is_library_object(above) || (above.type == HF_FRAME_FILE && hf_is_in_library(above) &&
                                        (are_variables || above.origin != HF_ORIGIN_PACKAGE));
}

void hf_absorb_leak(hf_leak *into, hf_leak *leak, size_t snapshot_count)
{
    hf_add_values(into->bytes, leak->bytes, snapshot_count);
    HF_PUSH(&into->others, leak->pile);
    for (size_t i = 0; i < leak->others.count; i++)
        HF_PUSH(&into->others, leak->others.items[i]);
    hf_leak_clear(leak);
}

static const hf_known_case *known_case_of(const hf_profile *tree, const hf_leak *leak)
{
    return leak->entries == HF_NONE ? NULL
                                    : hf_known_case_of_entries(frame_at(tree, leak->pile),
                                                               frame_at(tree, leak->entries));
}

static void absorb_if_one_cause(const hf_size_tree *sizes, hf_leak *into, hf_leak *leak)
{
    const hf_profile *tree = sizes->tree;
    /* A window holds both timings, which are a known case, and timers, which can leak. If the two
     * were merged, the leak would be dismissed. */
    if (known_case_of(tree, into) != known_case_of(tree, leak))
        return;
    bool is_markup = are_same_markup(tree, into, leak);
    bool adds_entries = !is_markup && are_like_holders(tree, into, leak);
    if (adds_entries) {
        hf_add_values(into->entry_counts, leak->entry_counts, sizes->count);
        hf_add_values(into->lasting_counts, leak->lasting_counts, sizes->count);
    }
    if (adds_entries || is_markup || are_in_one_library(tree, into, leak))
        hf_absorb_leak(into, leak, sizes->count);
}

/* Drops the leaks that were absorbed, and sorts the rest by bytes gained. */
static void sort_leaks(hf_leaks *leaks, size_t snapshot_count)
{
    int64_t *gains = HF_NEW(int64_t, leaks->count);
    size_t kept = 0;
    for (size_t i = 0; i < leaks->count; i++) {
        if (!leaks->items[i].bytes)
            continue;
        gains[kept] = hf_gain(leaks->items[i].bytes, snapshot_count);
        leaks->items[kept++] = leaks->items[i];
    }
    leaks->count = kept;
    HF_SORT_ARRAY(leaks, hf_largest_first, gains);
    hf_free(gains);
}

void hf_merge_leaks(hf_leaks *leaks, const hf_size_tree *sizes)
{
    enum { MOST_COMPARED = 200 };
    sort_leaks(leaks, sizes->count);
    hf_leak *all = leaks->items;
    for (size_t i = 0; i < leaks->count; i++)
        for (size_t j = 0; j < HF_MIN(i, MOST_COMPARED) && all[i].bytes; j++)
            if (all[j].bytes)
                absorb_if_one_cause(sizes, &all[j], &all[i]);
    sort_leaks(leaks, sizes->count);
}
