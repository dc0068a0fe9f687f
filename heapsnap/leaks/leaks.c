/*
 * Going down, the first frame whose objects keep getting more is a leak's entries, and all below it
 * is their contents. Going up, what is left over is added together until it is above the noise,
 * which finds growth that makes no objects, or is spread thin.
 */
#include "heapsnap/leaks/leaks.h"

#include "heapsnap/leaks/merge.h"
#include "heapsnap/leaks/turnover.h"
#include "heapsnap/owners/files.h"

#include <stdlib.h>

typedef enum { COUNTED, CODE, IGNORED, SKIPPED, ENTRIES, CONTENTS } standing;

typedef struct {
    const hf_history *history;
    const hf_profile *tree;
    size_t count;
    hf_leak_options options;
    hf_growth out;
    uint8_t *standing;
    int64_t *with_code; /* like data_bytes: what piles up takes its compiled code with it */
    /* Per frame and snapshot, of what no finding has taken yet: */
    int64_t *rest;     /* everything */
    int64_t *suspect;  /* the parts that might be one cause */
    int64_t *arrivals; /* the named parts that were not there at first */
    int64_t *arrival_counts;
} finder;

int64_t hf_noise_floor(int64_t total_bytes)
{
    enum { LEAST_BYTES = 50000, ONE_IN = 2000 };
    return HF_MAX(LEAST_BYTES, total_bytes / ONE_IN);
}

static int64_t *row(const finder *f, int64_t *cells, uint32_t node)
{
    return cells + node * f->count;
}

static void add_row(const finder *f, int64_t *sum, const int64_t *values)
{
    for (size_t i = 0; i < f->count; i++)
        sum[i] += values[i];
}

static bool is_steady(const finder *f, const int64_t *values, int64_t floor)
{
    return hf_trend_of(values, f->count, floor) == HF_TREND_STEADY;
}

static bool is_ignored(const finder *f, uint32_t node, const int64_t *totals)
{
    return f->options.ignore.count &&
           hf_trend_of(totals + node * f->count, f->count, 1) != HF_TREND_FLAT &&
           hf_ignores_frame(f->options.ignore, f->tree, node);
}

/* Node's FreeList keeps idle HTTP parsers, up to a limit. */
static bool is_not_the_programs(hf_frame frame)
{
    return hf_frame_is_instance(frame, HF_ORIGIN_NODE, "FreeList") ||
           frame.type == HF_FRAME_UNREACHABLE ||
           (frame.type == HF_FRAME_FILE && hf_text_ends(frame.file, HF_RECORDER_FILE));
}

/* Compiled code grows under the program's variables as it warms up, and is no leak. */
static void set_aside(finder *f)
{
    int64_t *totals = hf_history_totals(f->history, f->history->bytes);
    int64_t *own = f->rest;
    for (uint32_t node = 1; node < f->tree->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(f->tree, node);
        standing now = f->standing[f->tree->parent[node]];
        if (now == COUNTED && (frame.type == HF_FRAME_CODE || frame.type == HF_FRAME_SHAPES))
            now = CODE;
        else if (now == COUNTED &&
                 (is_not_the_programs(frame) || hf_bits_has(f->out.passing, node)))
            now = SKIPPED;
        else if (now == COUNTED && is_ignored(f, node, totals))
            now = IGNORED;
        f->standing[node] = (uint8_t)now;
        if (now == IGNORED && f->standing[f->tree->parent[node]] != IGNORED)
            HF_PUSH(&f->out.ignored, node);
        if (now > CODE)
            continue;
        const int64_t *bytes = row(f, f->history->bytes, node);
        add_row(f, now == CODE ? f->out.code_bytes : row(f, own, node), bytes);
        add_row(f, row(f, f->suspect, node), bytes);
    }
    f->with_code = hf_history_totals(f->history, f->suspect);
    f->out.data_bytes = hf_history_totals(f->history, own);
    f->out.ledger = hf_ledger_new(f->tree, f->count, f->out.data_bytes, f->history->objects);
    memcpy(f->suspect, own, f->tree->node_count * f->count * sizeof *own);
    hf_free(totals);
}

static bool keeps_growing(const finder *f, uint32_t node, int64_t floor)
{
    return hf_keeps_growing(f->history, node, row(f, f->out.data_bytes, node), floor);
}

static bool piles_up(const finder *f, uint32_t node)
{
    return hf_piles_up(&f->out.ledger, node) && hf_gains_entries(f->history, node) &&
           keeps_growing(f, node, f->options.floor_bytes / 2);
}

static void mark_entries(finder *f)
{
    for (uint32_t node = 1; node < f->tree->node_count; node++) {
        standing above = f->standing[f->tree->parent[node]];
        if (f->standing[node] != COUNTED)
            continue;
        if (above == ENTRIES || above == CONTENTS)
            f->standing[node] = CONTENTS;
        else if (piles_up(f, node))
            f->standing[node] = ENTRIES;
    }
}

static int64_t *copy_row(const finder *f, const int64_t *values)
{
    int64_t *copy = HF_NEW_ZEROED(int64_t, f->count);
    if (values)
        add_row(f, copy, values);
    return copy;
}

static void report(finder *f, uint32_t pile, uint32_t entries, const int64_t *bytes)
{
    const int64_t *counts = entries == HF_NONE ? NULL : row(f, f->history->objects, entries);
    HF_PUSH(&f->out.leaks, (hf_leak){pile, entries, copy_row(f, bytes), copy_row(f, counts), {0}});
}

static bool is_group(const finder *f, uint32_t node)
{
    return hf_profile_node_frame(f->tree, node).kind == HF_KIND_GROUP;
}

/* Reports holders that are one field in several objects, if together they are above the floor. */
static void take_group(finder *f, const uint32_t *members, size_t count)
{
    int64_t *bytes = copy_row(f, NULL);
    for (size_t i = 0; i < count; i++)
        add_row(f, bytes, row(f, f->out.data_bytes, members[i]));
    if (hf_keeps_growing(f->history, members[0], bytes, f->options.floor_bytes)) {
        report(f, members[0], hf_entries_of(&f->out.ledger, members[0]), bytes);
        hf_leak *leak = &HF_LAST(&f->out.leaks);
        f->standing[members[0]] = CONTENTS;
        for (size_t i = 1; i < count; i++) {
            uint32_t entries = hf_entries_of(&f->out.ledger, members[i]);
            if (entries != HF_NONE && leak->entries != HF_NONE)
                add_row(f, leak->entry_counts, row(f, f->history->objects, entries));
            if (hf_bytes_gained(&f->out.ledger, members[i]) > 0)
                HF_PUSH(&leak->others, members[i]);
            f->standing[members[i]] = CONTENTS;
        }
    }
    hf_free(bytes);
}

/* Whether the change is in the frame's own table or its entries, and not further down. */
static bool is_container(const finder *f, uint32_t node)
{
    const hf_ledger *ledger = &f->out.ledger;
    int64_t own = hf_gain(row(f, f->rest, node), f->count);
    return llabs(own) > llabs(hf_bytes_gained(ledger, node)) / 2 ||
           hf_entries_of(ledger, node) != HF_NONE;
}

typedef struct {
    const hf_ledger *ledger;
    uint64_t *likeness;
} grouping;

static int by_likeness(const void *context, uint32_t a, uint32_t b)
{
    const grouping *g = context;
    int order = HF_ORDER(g->likeness[a], g->likeness[b]);
    return order ? order : HF_ORDER(hf_bytes_gained(g->ledger, b), hf_bytes_gained(g->ledger, a));
}

/* Those that shrank are added in too: among many that go up and down, some always go up. */
static void take_like_holders(finder *f)
{
    grouping g = {&f->out.ledger, HF_NEW_ZEROED(uint64_t, f->tree->node_count)};
    hf_bits *closed = hf_bits_new(f->tree->node_count);
    hf_indexes small = {0};
    for (uint32_t node = 1; node < f->tree->node_count; node++) {
        if (f->standing[node] != COUNTED || hf_bits_has(closed, f->tree->parent[node]) ||
            hf_piles_up(g.ledger, node)) {
            hf_bits_add(closed, node);
        } else if (hf_bytes_gained(g.ledger, node) && is_container(f, node) &&
                   (g.likeness[node] = hf_likeness(f->tree, node))) {
            hf_bits_add(closed, node);
            if (!keeps_growing(f, node, f->options.floor_bytes))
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
        if (f->standing[f->tree->parent[node]] == CONTENTS)
            f->standing[node] = CONTENTS;
    hf_free(small.items);
    hf_free(closed);
    hf_free(g.likeness);
}

static void take_entries(finder *f, uint32_t node)
{
    uint32_t parent = f->tree->parent[node];
    bool grows = keeps_growing(f, node, f->options.floor_bytes);
    if (grows && !hf_is_contents(f->tree, node)) {
        report(f, node, node, row(f, f->with_code, node));
        return;
    }
    const int64_t *passed = row(f, grows ? f->with_code : f->out.data_bytes, node);
    add_row(f, row(f, f->rest, parent), passed);
    add_row(f, row(f, f->suspect, parent), passed);
}

/* The engine's caches and the browser's own structures fill slowly, and have no variable to fix. */
static int64_t floor_for(const finder *f, uint32_t node)
{
    enum { VAGUE_MULTIPLE = 8 };
    hf_frame_kind kind = hf_profile_node_frame(f->tree, node).kind;
    bool is_vague = kind == HF_KIND_GROUP || kind == HF_KIND_ENGINE;
    return f->options.floor_bytes * (is_vague ? VAGUE_MULTIPLE : 1);
}

/* Names that keep arriving are keys after all; and files that do are being generated. */
static void count_arrivals(finder *f, uint32_t node)
{
    enum { FEWEST_KEYS = 2, FEWEST_FILES = 20 };
    if (is_steady(f, row(f, f->arrival_counts, node),
                  is_group(f, node) ? FEWEST_FILES : FEWEST_KEYS))
        add_row(f, row(f, f->suspect, node), row(f, f->arrivals, node));
}

static void take_rest(finder *f, uint32_t node)
{
    uint32_t parent = f->tree->parent[node];
    int64_t *rest = row(f, f->rest, node);
    int64_t *suspect = row(f, f->suspect, node);
    count_arrivals(f, node);
    /* The suspect parts were picked for growing, so the whole must bear them out. */
    if (hf_keeps_growing(f->history, node, suspect, floor_for(f, node)) &&
        hf_keeps_growing(f->history, node, rest, floor_for(f, node))) {
        report(f, node, hf_entries_of(&f->out.ledger, node), rest);
        return;
    }
    add_row(f, row(f, f->rest, parent), rest);
    if (hf_is_contents(f->tree, node) || is_steady(f, suspect, 1)) {
        add_row(f, row(f, f->suspect, parent), suspect);
    } else if (rest[0] == 0) {
        add_row(f, row(f, f->arrivals, parent), rest);
        for (size_t i = 0; i < f->count; i++)
            row(f, f->arrival_counts, parent)[i] += rest[i] > 0;
    }
}

/* Memory that moves from one holder to another leaves the heap as it was, in every interval. */
static bool is_offset(const finder *f, const hf_leak *leak)
{
    const int64_t *heap = row(f, f->out.data_bytes, HF_ROOT);
    for (size_t i = 1; i < f->count; i++)
        if (heap[i] - heap[i - 1] > (leak->bytes[i] - leak->bytes[i - 1]) / 4)
            return false;
    return !hf_gains_new_memory(f->history, leak->pile);
}

static void drop_moves(finder *f)
{
    size_t kept = 0;
    for (size_t i = 0; i < f->out.leaks.count; i++) {
        hf_leak leak = f->out.leaks.items[i];
        if (is_offset(f, &leak))
            hf_leak_clear(&leak);
        else
            f->out.leaks.items[kept++] = leak;
    }
    f->out.leaks.count = kept;
}

void hf_leak_clear(hf_leak *leak)
{
    hf_free(leak->bytes);
    hf_free(leak->entry_counts);
    hf_free(leak->others.items);
}

hf_growth hf_find_leaks(const hf_history *history, hf_leak_options options)
{
    uint32_t node_count = history->tree->node_count;
    size_t cell_count = node_count * history->count;
    finder f = {.history = history,
                .tree = history->tree,
                .count = history->count,
                .options = options,
                .out = {.passing = hf_find_passing(history),
                        .code_bytes = HF_NEW_ZEROED(int64_t, history->count)},
                .standing = HF_NEW_ZEROED(uint8_t, node_count),
                .rest = HF_NEW_ZEROED(int64_t, cell_count),
                .suspect = HF_NEW_ZEROED(int64_t, cell_count),
                .arrivals = HF_NEW_ZEROED(int64_t, cell_count),
                .arrival_counts = HF_NEW_ZEROED(int64_t, cell_count)};
    set_aside(&f);
    mark_entries(&f);
    take_like_holders(&f);
    for (uint32_t node = node_count; node-- > 1;) {
        if (f.standing[node] == ENTRIES)
            take_entries(&f, node);
        else if (f.standing[node] == COUNTED)
            take_rest(&f, node);
    }
    hf_merge_leaks(&f.out);
    if (!options.keeps_moves)
        drop_moves(&f);

    hf_free(f.standing);
    hf_free(f.with_code);
    hf_free(f.rest);
    hf_free(f.suspect);
    hf_free(f.arrivals);
    hf_free(f.arrival_counts);
    return f.out;
}

void hf_growth_clear(hf_growth *growth)
{
    for (size_t i = 0; i < growth->leaks.count; i++)
        hf_leak_clear(&growth->leaks.items[i]);
    hf_free(growth->leaks.items);
    hf_ledger_clear(&growth->ledger);
    hf_free(growth->passing);
    hf_free(growth->data_bytes);
    hf_free(growth->code_bytes);
    hf_free(growth->ignored.items);
    *growth = (hf_growth){0};
}
