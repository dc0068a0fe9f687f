/*
 * Going down, the first frame whose objects keep getting more is a leak's entries, and all below it
 * is their contents. Going up, what is left over is added together until it is above the noise,
 * which finds growth that makes no objects, or is spread thin.
 */
#include "heapsnap/leaks/leaks.h"

#include "base/sort.h"
#include "heapsnap/owners/kinds.h"
#include "heapsnap/owners/labels.h"
#include "heapsnap/owners/tree.h"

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
    uint32_t *entries; /* per frame: its child with the most entries that pile up, or HF_NONE */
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

static int64_t gain(size_t count, const int64_t *values)
{
    return values[count - 1] - values[0];
}

static bool is_steady(const finder *f, const int64_t *values, int64_t floor)
{
    return hf_trend_of(values, f->count, floor) == HF_TREND_STEADY;
}

static bool is_ignored(const finder *f, uint32_t node, const int64_t *totals, hf_sink *path)
{
    const int64_t *bytes = totals + node * f->count;
    if (!f->options.ignore || hf_trend_of(bytes, f->count, 1) == HF_TREND_FLAT)
        return false;
    hf_frame frame = hf_profile_node_frame(f->tree, node);
    hf_text name = hf_parse_label(frame).name;
    hf_write_holder_path(hf_sink_reset(path), f->tree, node);
    return hf_pattern_matches(f->options.ignore, hf_sink_contents(path)) ||
           (name.length && hf_pattern_matches(f->options.ignore, name));
}

/* Compiled code grows under the program's variables as it warms up, and is no leak. */
static void set_aside(finder *f)
{
    int64_t *totals = hf_history_totals(f->history, f->history->bytes);
    int64_t *own = f->rest;
    hf_sink path = {0};
    for (uint32_t node = 1; node < f->tree->node_count; node++) {
        hf_text name = hf_profile_node_frame(f->tree, node).name;
        standing now = f->standing[f->tree->parent[node]];
        if (now == COUNTED &&
            (hf_text_is(name, HF_CODE_FRAME) || hf_text_is(name, HF_SHAPES_FRAME)))
            now = CODE;
        else if (now == COUNTED &&
                 (hf_text_is(name, HF_UNREACHABLE_FRAME) || hf_text_is(name, HF_RECORDER_FILE)))
            now = SKIPPED;
        else if (now == COUNTED && hf_is_passing(f->history, node))
            now = SKIPPED;
        else if (now == COUNTED && is_ignored(f, node, totals, &path))
            now = IGNORED;
        f->standing[node] = (uint8_t)now;
        int64_t *sum = now == CODE ? f->out.code_bytes : f->out.ignored_bytes;
        if (now != SKIPPED)
            add_row(f, now == COUNTED ? row(f, own, node) : sum, row(f, f->history->bytes, node));
        if (now <= CODE)
            add_row(f, row(f, f->suspect, node), row(f, f->history->bytes, node));
    }
    f->with_code = hf_history_totals(f->history, f->suspect);
    f->out.data_bytes = hf_history_totals(f->history, own);
    memcpy(f->suspect, own, f->tree->node_count * f->count * sizeof *own);
    hf_sink_free(&path);
    hf_free(totals);
}

/* One new room among hundreds does not explain why all the rooms get bigger. */
static bool piles_up(const finder *f, uint32_t node)
{
    const int64_t *objects = row(f, f->history->objects, node);
    const int64_t *bytes = row(f, f->out.data_bytes, node);
    size_t last = f->count - 1;
    if (objects[last] < 2 || !hf_gains_entries(f->history, node) ||
        !hf_keeps_growing(f->history, node, bytes, f->options.floor_bytes / 2))
        return false;
    double more_objects = (double)gain(f->count, objects) / (double)objects[last];
    double more_bytes = (double)gain(f->count, bytes) / (double)bytes[last];
    return more_objects * 5 >= more_bytes;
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

static void report(finder *f, uint32_t site, uint32_t entries, const int64_t *bytes)
{
    const int64_t *counts = entries == HF_NONE ? NULL : row(f, f->history->objects, entries);
    HF_PUSH(&f->out.leaks, (hf_leak){site, entries, copy_row(f, bytes), copy_row(f, counts)});
}

static bool is_group(const finder *f, uint32_t node)
{
    return hf_profile_node_frame(f->tree, node).kind == HF_KIND_GROUP;
}

/* Whether the frame is its parent's contents, as an array's elements are, and no field of it. */
static bool is_contents(const finder *f, uint32_t node)
{
    hf_frame frame = hf_profile_node_frame(f->tree, node);
    hf_label_parts parts = hf_parse_label(frame);
    bool is_symbol = hf_text_starts(parts.slot, "[") && !hf_text_is(parts.slot, HF_ELEMENT_SLOT) &&
                     !hf_text_is(parts.slot, HF_KEY_SLOT) &&
                     !hf_text_is(parts.slot, HF_WEAK_VALUE_SLOT);
    return !parts.name.length && !is_symbol && frame.kind != HF_KIND_GROUP &&
           !is_group(f, f->tree->parent[node]);
}

static void take_entries(finder *f, uint32_t node)
{
    uint32_t parent = f->tree->parent[node];
    const int64_t *bytes = row(f, f->out.data_bytes, node);
    if (!is_contents(f, node) &&
        hf_keeps_growing(f->history, node, bytes, f->options.floor_bytes)) {
        report(f, node, node, row(f, f->with_code, node));
        return;
    }
    const int64_t *passed = hf_keeps_growing(f->history, node, bytes, f->options.floor_bytes)
                                ? row(f, f->with_code, node)
                                : bytes;
    add_row(f, row(f, f->rest, parent), passed);
    add_row(f, row(f, f->suspect, parent), passed);
    uint32_t known = f->entries[parent];
    bool is_better = known == HF_NONE ||
                     hf_profile_node_frame(f->tree, known).kind == HF_KIND_SCOPE ||
                     (hf_profile_node_frame(f->tree, node).kind != HF_KIND_SCOPE &&
                      gain(f->count, bytes) > gain(f->count, row(f, f->out.data_bytes, known)));
    if (is_contents(f, node) && is_better)
        f->entries[parent] = node;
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
        report(f, node, f->entries[node], rest);
        return;
    }
    add_row(f, row(f, f->rest, parent), rest);
    if (is_contents(f, node) || is_steady(f, suspect, 1)) {
        add_row(f, row(f, f->suspect, parent), suspect);
    } else if (rest[0] == 0) {
        add_row(f, row(f, f->arrivals, parent), rest);
        for (size_t i = 0; i < f->count; i++)
            row(f, f->arrival_counts, parent)[i] += rest[i] > 0;
    }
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

static bool is_linked(const hf_leak *leak)
{
    return leak->entries == leak->site;
}

/* Parts of the same markup, two ends of one list, or two tables in one object of a library. */
static bool is_one_cause(const finder *f, const hf_leak *a, const hf_leak *b)
{
    uint32_t shared = common_ancestor(f->tree, a->site, b->site);
    hf_frame above = hf_profile_node_frame(f->tree, shared);
    if (hf_profile_node_frame(f->tree, a->site).kind == HF_KIND_DOM &&
        hf_profile_node_frame(f->tree, b->site).kind == HF_KIND_DOM &&
        f->tree->parent[a->site] == f->tree->parent[b->site])
        return true;
    if (a->entries != HF_NONE && b->entries != HF_NONE) {
        hf_frame entries = hf_profile_node_frame(f->tree, a->entries);
        bool alike = hf_text_equal(hf_parse_label(entries).kind,
                                   hf_parse_label(hf_profile_node_frame(f->tree, b->entries)).kind);
        bool is_near = above.kind != HF_KIND_GROUP || above.file.length;
        if (alike && is_near && is_linked(a) && is_linked(b) &&
            (entries.file.length || above.kind != HF_KIND_GROUP))
            return true;
    }
    bool in_app_code = false;
    for (uint32_t at = b->site; at != shared; at = f->tree->parent[at]) {
        hf_frame frame = hf_profile_node_frame(f->tree, at);
        in_app_code |= frame.file.length && !is_library_object(frame);
    }
    bool in_runtime_file = above.kind == HF_KIND_GROUP && above.file.length &&
                           hf_kind_of_script(above.file) == HF_KIND_RUNTIME_CODE;
    bool are_events = hf_text_is(hf_parse_label(above).name, "_events");
    return (is_library_object(above) || in_runtime_file) && !in_app_code && !are_events;
}

static int by_gain(const void *context, uint32_t a, uint32_t b)
{
    const finder *f = context;
    return HF_ORDER(gain(f->count, f->out.leaks.items[b].bytes),
                    gain(f->count, f->out.leaks.items[a].bytes));
}

static bool absorb(const finder *f, hf_leak *into, hf_leak leak)
{
    if (!is_one_cause(f, into, &leak))
        return false;
    add_row(f, into->bytes, leak.bytes);
    if (is_linked(into) && is_linked(&leak) &&
        hf_profile_node_frame(f->tree, leak.site).kind != HF_KIND_DOM)
        add_row(f, into->entry_counts, leak.entry_counts);
    hf_leak_clear(&leak);
    return true;
}

static void merge_causes(finder *f)
{
    enum { MOST_COMPARED = 200 };
    hf_leak *leaks = f->out.leaks.items;
    size_t kept = 0;
    for (size_t i = 0; i < f->out.leaks.count; i++) {
        bool absorbed = false;
        for (size_t j = 0; j < HF_MIN(kept, MOST_COMPARED) && !absorbed; j++)
            absorbed = absorb(f, &leaks[j], leaks[i]);
        if (!absorbed)
            leaks[kept++] = leaks[i];
    }
    f->out.leaks.count = kept;
}

/* Memory that moves from one holder to another leaves the heap as it was, in every interval. */
static bool is_offset(const finder *f, const hf_leak *leak)
{
    const int64_t *heap = row(f, f->out.data_bytes, HF_ROOT);
    for (size_t i = 1; i < f->count; i++)
        if (heap[i] - heap[i - 1] > (leak->bytes[i] - leak->bytes[i - 1]) / 4)
            return false;
    return true;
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
}

hf_growth hf_find_leaks(const hf_history *history, hf_leak_options options)
{
    uint32_t node_count = history->tree->node_count;
    size_t cell_count = node_count * history->count;
    finder f = {.history = history,
                .tree = history->tree,
                .count = history->count,
                .options = options,
                .out = {.code_bytes = HF_NEW_ZEROED(int64_t, history->count),
                        .ignored_bytes = HF_NEW_ZEROED(int64_t, history->count)},
                .standing = HF_NEW_ZEROED(uint8_t, node_count),
                .rest = HF_NEW_ZEROED(int64_t, cell_count),
                .suspect = HF_NEW_ZEROED(int64_t, cell_count),
                .arrivals = HF_NEW_ZEROED(int64_t, cell_count),
                .arrival_counts = HF_NEW_ZEROED(int64_t, cell_count),
                .entries = hf_new_indexes(node_count)};
    set_aside(&f);
    mark_entries(&f);
    for (uint32_t node = node_count; node-- > 1;) {
        if (f.standing[node] == ENTRIES)
            take_entries(&f, node);
        else if (f.standing[node] == COUNTED)
            take_rest(&f, node);
    }
    HF_SORT_ARRAY(&f.out.leaks, by_gain, &f);
    merge_causes(&f);
    drop_moves(&f);
    HF_SORT_ARRAY(&f.out.leaks, by_gain, &f);

    hf_free(f.standing);
    hf_free(f.with_code);
    hf_free(f.rest);
    hf_free(f.suspect);
    hf_free(f.arrivals);
    hf_free(f.arrival_counts);
    hf_free(f.entries);
    return f.out;
}

void hf_growth_clear(hf_growth *growth)
{
    for (size_t i = 0; i < growth->leaks.count; i++)
        hf_leak_clear(&growth->leaks.items[i]);
    hf_free(growth->leaks.items);
    hf_free(growth->data_bytes);
    hf_free(growth->code_bytes);
    hf_free(growth->ignored_bytes);
    *growth = (hf_growth){0};
}
