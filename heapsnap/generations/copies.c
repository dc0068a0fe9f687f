/* Finds generations that have no realm of their own, by the classes that multiply in step. */
#include "base/sort.h"
#include "base/trend.h"
#include "heapsnap/generations/family.h"

enum {
    /* A request, a socket or a session has a handful of classes. A server or a build has dozens. */
    FEWEST_KINDS = 16,
    /* Anything smaller is an ordinary entry, which an ordinary finding describes well enough. */
    LEAST_BYTES = 50000,
    /* The finding names this many classes, to tell the reader what a generation is. */
    MOST_NAMED = 3,
};

/* One class, function or scope, wherever its instances are held. */
typedef struct {
    uint32_t frame;      /* one that has it */
    uint32_t most_edges; /* of any instance in the newest snapshot */
    bool is_class;
} kind;

typedef struct {
    const hf_history *history;
    const hf_heap *heap;
    HF_ARRAY(kind) kinds;
    hf_matrix *counts; /* by kind and snapshot */
    uint32_t *kind_of; /* per frame of the history, or HF_NONE */
} census;

static void count_instances(census *c)
{
    const hf_history *history = c->history;
    hf_map numbers = {0};
    c->counts = hf_matrix_new(history->tree->node_count, history->count);
    for (uint32_t node = 1; node < history->tree->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(history->tree, node);
        if (frame.kind == HF_KIND_GROUP || !frame.file.length)
            continue;
        uint64_t key = hf_mix(hf_frame_class_hash(frame) + frame.line) + hf_text_hash(frame.file);
        uint64_t *number = hf_map_slot(&numbers, key >> 1);
        if (*number >= c->kinds.count) { /* it is absent */
            *number = c->kinds.count;
            HF_PUSH(&c->kinds, (kind){node, 0, frame.type == HF_FRAME_INSTANCE});
        }
        c->kind_of[node] = (uint32_t)*number;
        hf_matrix_add(c->counts, c->kind_of[node], hf_matrix_row(history->objects, node));
    }
    hf_map_clear(&numbers);
}

/* 0 unless the kind gained instances in every interval. */
static int64_t steady_gain(const census *c, uint32_t number)
{
    size_t count = c->history->count;
    const int64_t *counts = hf_matrix_row(c->counts, number);
    for (size_t i = 1; i < count; i++)
        if (counts[i] <= counts[i - 1])
            return 0;
    return hf_gain(counts, count);
}

/*
 * A generation has one instance of some classes and twenty of others. So the number of new
 * generations is the smallest gain that many classes share.
 */
static int64_t generations_gained(const census *c)
{
    hf_map kinds_by_gain = {0};
    int64_t least = 0;
    for (uint32_t number = 0; number < c->kinds.count; number++) {
        int64_t gain = steady_gain(c, number);
        if (gain && hf_map_add(&kinds_by_gain, (uint64_t)gain, 1) >= FEWEST_KINDS)
            least = least ? HF_MIN(least, gain) : gain;
    }
    hf_map_clear(&kinds_by_gain);
    return least;
}

static uint32_t kind_of_node(const census *c, uint32_t node)
{
    const hf_owners *owners = &c->heap->owners;
    return hf_bits_has(owners->named, node)
               ? c->kind_of[c->history->node_of[c->history->count - 1][owners->frame_of[node]]]
               : HF_NONE;
}

static void measure_instances(census *c)
{
    const hf_graph *graph = c->heap->graph;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t number = kind_of_node(c, node);
        if (number != HF_NONE)
            c->kinds.items[number].most_edges =
                HF_MAX(c->kinds.items[number].most_edges,
                       graph->first_edge[node + 1] - graph->first_edge[node]);
    }
}

/* The object with the most fields is at the heart of its generation, and has a telling name. */
static int most_central_first(const void *kinds, uint32_t a, uint32_t b)
{
    kind x = ((const kind *)kinds)[a];
    kind y = ((const kind *)kinds)[b];
    return x.is_class != y.is_class ? HF_ORDER(y.is_class, x.is_class)
                                    : HF_ORDER(y.most_edges, x.most_edges);
}

static hf_copies copies_of(const census *c, const hf_indexes *kinds)
{
    size_t count = c->history->count;
    uint32_t node_count = c->heap->graph->node_count;
    hf_copies copies = {.family.generation_of = hf_new_indexes(node_count),
                        .counts = HF_NEW(int64_t, count)};
    memcpy(copies.counts, hf_matrix_row(c->counts, kinds->items[0]), count * sizeof(int64_t));
    for (size_t i = 0; i < kinds->count; i++)
        HF_PUSH(&copies.frames, c->kinds.items[kinds->items[i]].frame);
    for (uint32_t node = 0; node < node_count; node++) {
        if (kind_of_node(c, node) == kinds->items[0]) {
            copies.family.generation_of[node] = copies.family.count++;
            HF_PUSH(&copies.family.marks, node);
        }
    }
    return copies;
}

hf_copies hf_find_copies(const hf_history *history, const hf_heap *newest)
{
    census c = {history, newest, .kind_of = hf_new_indexes(history->tree->node_count)};
    count_instances(&c);
    int64_t gained = generations_gained(&c);
    if (hf_gain(hf_matrix_row(history->byte_totals, HF_ROOT), history->count) / LEAST_BYTES <
        gained)
        gained = 0;
    hf_copies copies = {0};
    hf_indexes in_step = {0};
    for (uint32_t number = 0; gained && number < c.kinds.count; number++)
        if (steady_gain(&c, number) == gained)
            HF_PUSH(&in_step, number);
    if (in_step.count) {
        measure_instances(&c);
        hf_sort_top(&in_step, MOST_NAMED, most_central_first, c.kinds.items);
        copies = copies_of(&c, &in_step);
    }
    hf_free(in_step.items);
    hf_free(c.kinds.items);
    hf_matrix_free(c.counts);
    hf_free(c.kind_of);
    return copies;
}
