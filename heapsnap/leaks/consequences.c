/*
 * A holder may grow only because another does: a WeakMap whose keys the other keeps, or a second
 * table of the same objects. The references between their new objects tell.
 */
#include "heapsnap/leaks/merge.h"

enum { MOST_LEAKS = 32 };

typedef struct {
    const hf_heap *heap;
    const hf_size_tree *sizes;
    const uint32_t *frames; /* per frame of the newest heap: the history's */
    const hf_leak *leaks;
    size_t count;
    uint32_t *leak_of; /* per frame: the leak that it is in, or HF_NONE */
    /* How many objects that pile up in the second leak are referred to by the first. */
    int64_t shared[MOST_LEAKS][MOST_LEAKS];
    bool is_beside[MOST_LEAKS][MOST_LEAKS];
    uint32_t *counted_for; /* per graph node: a bit for each leak that refers to it */
    hf_map kept_by_key;    /* by graph node: the leak that has its key in a weak table */
} folder;

static uint32_t frame_of(const folder *f, uint32_t node)
{
    return f->frames[f->heap->owners.frame_of[node]];
}

static void mark_frames(folder *f)
{
    const hf_profile *tree = f->sizes->tree;
    for (uint32_t i = 0; i < f->count; i++) {
        f->leak_of[f->leaks[i].pile] = i;
        for (size_t j = 0; j < f->leaks[i].others.count; j++)
            f->leak_of[f->leaks[i].others.items[j]] = i;
    }
    for (uint32_t node = 1; node < tree->node_count; node++)
        if (f->leak_of[node] == HF_NONE)
            f->leak_of[node] = f->leak_of[tree->parent[node]];
}

/*
 * Whether a reference to the node ties two leaks together. It must be one of the objects or scopes
 * that pile up, and not a string, since unrelated holders share strings.
 */
static bool is_evidence(const folder *f, uint32_t node)
{
    return hf_bits_has(f->heap->owners.named, node) && !hf_node_is_string(f->heap->graph, node) &&
           hf_piles_up(f->sizes, frame_of(f, node));
}

static void count_reference(folder *f, uint32_t from, uint32_t node)
{
    uint32_t to = f->leak_of[frame_of(f, node)];
    if (to == HF_NONE || to == from || f->counted_for[node] >> from & 1 || !is_evidence(f, node))
        return;
    f->counted_for[node] |= 1U << from;
    f->shared[from][to]++;
}

static void count_references(folder *f)
{
    const hf_graph *graph = f->heap->graph;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t from = f->leak_of[frame_of(f, node)];
        if (from == HF_NONE || hf_role_is_engine(f->heap->program->roles[node]))
            continue;
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t other = hf_edge_to(graph, edge);
            count_reference(f, from, other);
            if (hf_edge_type_of(graph, edge) == HF_EDGE_PAIR_KEY &&
                f->heap->program->roles[other] == HF_ROLE_BROWSER)
                hf_map_put(&f->kept_by_key, other, from);
        }
    }
}

/*
 * The browser's weak tables have no frame, so the owner tree puts the contents of their values
 * under the window. This counts them for the leak that keeps their keys.
 */
static void count_inside_weak_values(folder *f)
{
    const hf_step *steps = f->heap->reach.steps;
    for (uint32_t step = 0; f->kept_by_key.count && step < f->heap->reach.count; step++) {
        uint32_t parent = steps[step].parent;
        if (parent == HF_NONE || f->heap->program->roles[steps[parent].node] != HF_ROLE_BROWSER)
            continue;
        uint32_t from = hf_map_index(&f->kept_by_key, steps[parent].node);
        if (from == HF_NONE)
            continue;
        hf_map_put(&f->kept_by_key, steps[step].node, from);
        count_reference(f, from, steps[step].node);
    }
}

/* In `class StyleSet { modules = []; tag = element }`, the element's sheet grows with the list. */
static void note_neighbours(folder *f, uint32_t leak)
{
    const hf_profile *tree = f->sizes->tree;
    const hf_graph *graph = f->heap->graph;
    uint32_t owner = tree->parent[f->leaks[leak].pile];
    hf_frame frame = hf_size_tree_frame(f->sizes, owner);
    if (frame.type != HF_FRAME_INSTANCE || frame.origin != HF_ORIGIN_PACKAGE ||
        hf_objects_now(f->sizes, owner) != 1)
        return;
    uint32_t node = 0;
    while (node < graph->node_count &&
           (frame_of(f, node) != owner || !hf_bits_has(f->heap->owners.named, node)))
        node++;
    for (uint32_t other = 0; node < graph->node_count && other < f->count; other++) {
        uint32_t pile = f->leaks[other].pile;
        while (pile != HF_ROOT && hf_size_tree_frame(f->sizes, pile).type != HF_FRAME_DOM_NODE &&
               hf_is_contents(tree, pile))
            pile = tree->parent[pile];
        HF_FOR_EDGES (edge, graph, node)
            f->is_beside[leak][other] |= hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY &&
                                         frame_of(f, hf_edge_to(graph, edge)) == pile;
    }
}

static bool is_weak(const folder *f, uint32_t leak)
{
    hf_frame frame = hf_size_tree_frame(f->sizes, f->leaks[leak].pile);
    return hf_frame_is_instance(frame, HF_ORIGIN_LANGUAGE, "WeakMap") ||
           hf_frame_is_instance(frame, HF_ORIGIN_LANGUAGE, "WeakSet") ||
           hf_frame_is_instance(frame, HF_ORIGIN_LANGUAGE, "FinalizationRegistry");
}

/*
 * Whether the leak probably follows from another. A WeakMap grows only if something else keeps its
 * keys, and the owner tree shows a shared scope apart from what holds it.
 */
static bool is_dependent(const folder *f, uint32_t leak)
{
    return is_weak(f, leak) ||
           hf_size_tree_frame(f->sizes, f->leaks[leak].pile).type == HF_FRAME_SCOPE;
}

static int64_t entries_added(const folder *f, uint32_t leak)
{
    return hf_gain(f->leaks[leak].entry_counts, f->sizes->count);
}

static bool are_tied(const folder *f, uint32_t a, uint32_t b)
{
    enum { FEWEST = 8 };
    int64_t fewer = HF_MIN(entries_added(f, a), entries_added(f, b));
    int64_t needed =
        HF_MAX((fewer ? fewer : entries_added(f, a) + entries_added(f, b)) / 2, FEWEST);
    return f->shared[a][b] >= needed || f->shared[b][a] >= needed || f->is_beside[a][b] ||
           f->is_beside[b][a];
}

/*
 * Orders the leaks with the dependent ones last. Each then joins the first earlier leak that it is
 * tied to.
 */
static void choose_leaders(uint32_t *leader, const folder *f)
{
    uint32_t order[MOST_LEAKS];
    size_t count = 0;
    for (int dependent = 0; dependent < 2; dependent++)
        for (uint32_t i = 0; i < f->count; i++)
            if (is_dependent(f, i) == dependent)
                order[count++] = i;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i && leader[order[i]] == order[i]; j++)
            if (are_tied(f, order[j], order[i]))
                leader[order[i]] = leader[order[j]];
}

uint32_t *hf_find_leaders(const hf_leaks *leaks, const hf_size_tree *sizes, const hf_heap *newest,
                          const uint32_t *frames)
{
    uint32_t *leaders = HF_NEW(uint32_t, leaks->count);
    for (uint32_t i = 0; i < leaks->count; i++)
        leaders[i] = i;
    if (leaks->count < 2)
        return leaders;
    folder *f = HF_NEW(folder, 1);
    *f = (folder){.heap = newest,
                  .sizes = sizes,
                  .frames = frames,
                  .leaks = leaks->items,
                  .count = HF_MIN(leaks->count, MOST_LEAKS),
                  .leak_of = hf_new_indexes(sizes->tree->node_count),
                  .counted_for = HF_NEW_ZEROED(uint32_t, newest->graph->node_count)};
    mark_frames(f);
    count_references(f);
    count_inside_weak_values(f);
    for (uint32_t i = 0; i < f->count; i++)
        note_neighbours(f, i);
    choose_leaders(leaders, f);
    hf_free(f->leak_of);
    hf_free(f->counted_for);
    hf_map_clear(&f->kept_by_key);
    hf_free(f);
    return leaders;
}
