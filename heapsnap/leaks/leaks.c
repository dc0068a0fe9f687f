/*
 * Going down, the first frame whose objects keep getting more is a leak's entries, and all below it
 * is their contents. Going up, what is left over is added together until it is above the noise,
 * which finds growth that makes no objects, or is spread thin.
 */
#include "heapsnap/leaks/leaks.h"

#include "heapsnap/leaks/merge.h"
#include "heapsnap/leaks/rows.h"
#include "heapsnap/verdict/shape.h"

#include <stdlib.h>

typedef enum { OPEN, ENTRIES, CONTENTS } frame_role;

typedef struct {
    const hf_history *history;
    const hf_profile *tree;
    size_t count;
    const hf_policy *policy;
    hf_matrix *bytes; /* of the frames that are searched, with descendants */
    hf_size_tree sizes;
    hf_leaks out;
    uint8_t *roles;
    /* Per frame and snapshot, of what no finding has taken yet: */
    hf_matrix *rest;       /* everything */
    hf_matrix *candidates; /* the parts that might be one cause */
    hf_matrix *arrivals;   /* the named parts that were not there at first */
    hf_matrix *arrival_counts;
    int64_t *is_there; /* room for one row of those counts */
} finder;

static bool is_steady(const finder *f, const int64_t *values, int64_t floor)
{
    return hf_trend_of(values, f->count, floor) == HF_TREND_STEADY;
}

/* The frame's evidence, with only these of its bytes. */
static hf_evidence_row evidence_of(const finder *f, uint32_t node, const int64_t *bytes)
{
    hf_evidence_row evidence = hf_row_of_frame(f->history, node);
    evidence.bytes.present = bytes;
    return evidence;
}

static bool keeps_growing(const finder *f, uint32_t node, const int64_t *bytes)
{
    if (hf_gain(bytes, f->count) < f->policy->floor_bytes)
        return false;
    hf_evidence_row evidence = evidence_of(f, node, bytes);
    uint32_t entries = f->roles[node] == ENTRIES ? HF_NONE : hf_entries_of(&f->sizes, node);
    if (entries != HF_NONE)
        evidence.entries = hf_row_of_frame(f->history, entries).entries;
    return hf_keeps_growing(&evidence, f->policy, hf_floor_of(&evidence, f->policy));
}

/* A Map's keys and its values are two frames, so each needs only half the floor. */
static bool piles_up(const finder *f, uint32_t node)
{
    if (!hf_piles_up(&f->sizes, node))
        return false;
    hf_evidence_row evidence = evidence_of(f, node, hf_matrix_row(f->bytes, node));
    return hf_gains_entries(&evidence, f->policy) &&
           hf_keeps_growing(&evidence, f->policy, f->policy->floor_bytes / 2);
}

static void mark_entries(finder *f)
{
    for (uint32_t node = 1; node < f->tree->node_count; node++) {
        if (f->roles[f->tree->parent[node]] != OPEN)
            f->roles[node] = CONTENTS;
        else if (piles_up(f, node))
            f->roles[node] = ENTRIES;
    }
}

static hf_leak *report(finder *f, uint32_t pile, uint32_t entries, const int64_t *bytes)
{
    HF_PUSH(&f->out, hf_leak_new(f->history, pile, entries));
    hf_add_values(HF_LAST(&f->out).bytes, bytes, f->count);
    return &HF_LAST(&f->out);
}

static void count_entries(hf_leak *leak, const hf_history *history, uint32_t entries)
{
    size_t count = history->count;
    hf_add_values(leak->entry_counts, hf_matrix_row(history->objects, entries), count);
    if (history->survival.objects)
        hf_add_values(leak->lasting_counts, hf_matrix_row(history->survival.objects, entries),
                      count);
}

static bool is_group(const finder *f, uint32_t node)
{
    return hf_profile_node_frame(f->tree, node).kind == HF_KIND_GROUP;
}

/* Reports holders that are one field in several objects, if together they are above the floor. */
static void take_group(finder *f, const uint32_t *members, size_t count)
{
    int64_t *bytes = HF_NEW_ZEROED(int64_t, f->count);
    for (size_t i = 0; i < count; i++)
        hf_add_values(bytes, hf_matrix_row(f->bytes, members[i]), f->count);
    if (keeps_growing(f, members[0], bytes)) {
        hf_leak *leak = report(f, members[0], hf_entries_of(&f->sizes, members[0]), bytes);
        f->roles[members[0]] = CONTENTS;
        for (size_t i = 1; i < count; i++) {
            uint32_t entries = hf_entries_of(&f->sizes, members[i]);
            if (entries != HF_NONE && leak->entries != HF_NONE)
                count_entries(leak, f->history, entries);
            if (hf_bytes_gained(&f->sizes, members[i]) > 0)
                HF_PUSH(&leak->others, members[i]);
            f->roles[members[i]] = CONTENTS;
        }
    }
    hf_free(bytes);
}

/* Whether the change is in the frame's own table or its entries, and not further down. */
static bool is_container(const finder *f, uint32_t node)
{
    const hf_size_tree *sizes = &f->sizes;
    int64_t own = hf_gain(hf_matrix_row(f->rest, node), f->count);
    return llabs(own) > llabs(hf_bytes_gained(sizes, node)) / 2 ||
           hf_entries_of(sizes, node) != HF_NONE;
}

typedef struct {
    const hf_size_tree *sizes;
    uint64_t *likeness;
} grouping;

static int by_likeness(const void *context, uint32_t a, uint32_t b)
{
    const grouping *g = context;
    int order = HF_ORDER(g->likeness[a], g->likeness[b]);
    return order ? order : HF_ORDER(hf_bytes_gained(g->sizes, b), hf_bytes_gained(g->sizes, a));
}

/*
 * Adds up the small holders that are the same field in many objects. Those that shrank count too,
 * or a field that only goes up and down would seem to grow.
 */
static void take_like_holders(finder *f)
{
    grouping g = {&f->sizes, HF_NEW_ZEROED(uint64_t, f->tree->node_count)};
    hf_bits *closed = hf_bits_new(f->tree->node_count);
    hf_indexes small = {0};
    for (uint32_t node = 1; node < f->tree->node_count; node++) {
        if (f->roles[node] != OPEN || hf_bits_has(closed, f->tree->parent[node]) ||
            hf_piles_up(g.sizes, node)) {
            hf_bits_add(closed, node);
        } else if (hf_bytes_gained(g.sizes, node) && is_container(f, node) &&
                   (g.likeness[node] = hf_likeness(f->tree, node))) {
            hf_bits_add(closed, node);
            if (!keeps_growing(f, node, hf_matrix_row(f->bytes, node)))
                HF_PUSH(&small, node);
        }
    }
    hf_sort(small.items, small.count, by_likeness, &g);
    for (size_t start = 0, end = 0; start < small.count; start = end) {
        while (end < small.count && g.likeness[small.items[end]] == g.likeness[small.items[start]])
            end++;
        if (end - start > 1)
            take_group(f, small.items + start, end - start);
    }
    for (uint32_t node = 1; node < f->tree->node_count; node++)
        if (f->roles[f->tree->parent[node]] == CONTENTS)
            f->roles[node] = CONTENTS;
    hf_free(small.items);
    hf_free(closed);
    hf_free(g.likeness);
}

static void take_entries(finder *f, uint32_t node)
{
    uint32_t parent = f->tree->parent[node];
    const int64_t *bytes = hf_matrix_row(f->bytes, node);
    if (!hf_is_contents(f->tree, node) && keeps_growing(f, node, bytes)) {
        report(f, node, node, bytes);
        return;
    }
    hf_matrix_add(f->rest, parent, bytes);
    hf_matrix_add(f->candidates, parent, bytes);
}

/*
 * An object that keeps gaining properties with new names is a growing dictionary. Likewise, a group
 * that keeps gaining files has generated ones.
 */
static void count_arrivals(finder *f, uint32_t node)
{
    enum { FEWEST_KEYS = 2, FEWEST_FILES = 20 };
    if (is_steady(f, hf_matrix_row(f->arrival_counts, node),
                  is_group(f, node) ? FEWEST_FILES : FEWEST_KEYS))
        hf_matrix_add(f->candidates, node, hf_matrix_row(f->arrivals, node));
}

static void take_rest(finder *f, uint32_t node)
{
    uint32_t parent = f->tree->parent[node];
    count_arrivals(f, node);
    const int64_t *rest = hf_matrix_row(f->rest, node);
    const int64_t *candidates = hf_matrix_row(f->candidates, node);
    /* The candidates were picked because they grew, so the whole frame must have grown too. */
    if (keeps_growing(f, node, candidates) && keeps_growing(f, node, rest)) {
        report(f, node, hf_entries_of(&f->sizes, node), rest);
        return;
    }
    if (hf_is_contents(f->tree, node) || is_steady(f, candidates, 1)) {
        hf_matrix_add(f->candidates, parent, candidates);
    } else if (rest[0] == 0) {
        hf_matrix_add(f->arrivals, parent, rest);
        for (size_t i = 0; i < f->count; i++)
            f->is_there[i] = rest[i] > 0;
        hf_matrix_add(f->arrival_counts, parent, f->is_there);
    }
    hf_matrix_add(f->rest, parent, rest);
}

hf_leak hf_leak_new(const hf_history *history, uint32_t pile, uint32_t entries)
{
    hf_leak leak = {.pile = pile,
                    .entries = entries,
                    .bytes = HF_NEW_ZEROED(int64_t, history->count),
                    .entry_counts = HF_NEW_ZEROED(int64_t, history->count),
                    .lasting_counts = HF_NEW_ZEROED(int64_t, history->count)};
    if (entries != HF_NONE)
        count_entries(&leak, history, entries);
    else if (pile != HF_NONE && hf_has_lengths(history, pile))
        hf_add_values(leak.entry_counts, hf_matrix_row(history->lengths, pile), history->count);
    return leak;
}

void hf_leak_clear(hf_leak *leak)
{
    hf_free(leak->bytes);
    hf_free(leak->entry_counts);
    hf_free(leak->lasting_counts);
    hf_free(leak->others.items);
    *leak = (hf_leak){0};
}

hf_piles hf_find_piles(const hf_history *history, const hf_bits *frames, const hf_policy *policy)
{
    uint32_t node_count = history->tree->node_count;
    finder f = {.history = history,
                .tree = history->tree,
                .count = history->count,
                .policy = policy,
                .bytes = hf_bytes_in(history, frames),
                .roles = HF_NEW_ZEROED(uint8_t, node_count),
                .rest = hf_matrix_new(node_count, history->count),
                .candidates = hf_matrix_new(node_count, history->count),
                .arrivals = hf_matrix_new(node_count, history->count),
                .arrival_counts = hf_matrix_new(node_count, history->count),
                .is_there = HF_NEW(int64_t, history->count)};
    f.sizes = hf_size_tree_new(f.tree, f.bytes, history->objects);
    for (uint32_t node = 1; node < node_count; node++) {
        if (!hf_bits_has(frames, node))
            continue;
        hf_matrix_set(f.rest, node, hf_matrix_row(history->bytes, node));
        hf_matrix_set(f.candidates, node, hf_matrix_row(history->bytes, node));
    }
    mark_entries(&f);
    take_like_holders(&f);
    hf_bits *in_entries = hf_bits_new(node_count);
    for (uint32_t node = node_count; node-- > 1;) {
        if (f.roles[node] != OPEN)
            hf_bits_add(in_entries, node);
        if (f.roles[node] == ENTRIES)
            take_entries(&f, node);
        else if (f.roles[node] == OPEN && hf_bits_has(frames, node))
            take_rest(&f, node);
    }
    hf_merge_leaks(&f.out, &f.sizes);

    hf_size_tree_clear(&f.sizes);
    hf_matrix_free(f.bytes);
    hf_free(f.roles);
    hf_matrix_free(f.rest);
    hf_matrix_free(f.candidates);
    hf_matrix_free(f.arrivals);
    hf_matrix_free(f.arrival_counts);
    hf_free(f.is_there);
    return (hf_piles){f.out, in_entries};
}
