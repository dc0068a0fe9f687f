/* Semi-NCA, from Georgiadis, Tarjan and Werneck, "Finding Dominators in Practice" (2006). */
#include "heapsnap/devtools/dominators.h"

#include "base/parallel.h"
#include "base/phase.h"
#include "heapsnap/devtools/predecessors.h"
#include "heapsnap/devtools/spanning.h"

/* What each step keeps for a vertex. The next one takes over the room. */
typedef union {
    struct {
        uint32_t ancestor, lowest_semi;
    };
    struct {
        uint32_t jump, depth;
    };
    struct {
        uint32_t subtree_count, next_rank;
    };
} workspace;

typedef struct {
    const hf_graph *graph;
    uint32_t count;
    hf_spanning_tree span;
    hf_predecessors predecessors;
    workspace *work;
    /* One column by vertex, which holds each of these in turn. */
    union {
        uint32_t *list_at, *semi, *rank_at;
    };
    hf_dominators *out;
} finder;

static void search(void *context)
{
    finder *f = context;
    hf_phase phase = hf_phase_begin("searching");
    f->span = hf_span(f->graph);
    hf_phase_end(phase);
}

static void list_predecessors(void *context)
{
    finder *f = context;
    hf_phase phase = hf_phase_begin("predecessors");
    f->predecessors = hf_list_predecessors(f->graph);
    hf_phase_end(phase);
}

static void renumber_holders(void *context, size_t first, size_t end)
{
    const finder *f = context;
    uint32_t *holders = f->predecessors.holders;
    const uint32_t *vertex_of = f->span.vertex_of;
    for (size_t i = first; i < end; i++) {
        uint32_t ends_list = -(uint32_t)(holders[i] == HF_NONE); /* a mask, in place of a branch */
        holders[i] = vertex_of[holders[i] & ~ends_list] | ends_list;
    }
}

static void find_lists(void *context, size_t first, size_t end)
{
    const finder *f = context;
    for (size_t vertex = first; vertex < end; vertex++)
        f->list_at[vertex] = f->predecessors.list_of[f->span.node_at[vertex]];
}

/* The lists were made beside the search, so they speak of nodes until now. */
static void renumber_predecessors(finder *f)
{
    hf_run_ranges(f->predecessors.length, renumber_holders, f);
    f->list_at = f->span.node_at;
    hf_run_ranges(f->count, find_lists, f);
    hf_free(f->predecessors.list_of);
}

/* The lowest semidominator on the tree path from `from` up to the vertices `done` or less. */
static uint32_t evaluate(workspace *work, uint32_t from, uint32_t done)
{
    /* Going up reverses the links, so that coming down to compress them needs no stack. */
    uint32_t below = HF_NONE;
    uint32_t at = from;
    while (work[at].ancestor > done) {
        uint32_t above = work[at].ancestor;
        work[at].ancestor = below;
        below = at;
        at = above;
    }
    uint32_t top = work[at].ancestor;
    uint32_t lowest = work[at].lowest_semi;
    for (at = below; at != HF_NONE; at = below) {
        below = work[at].ancestor;
        lowest = HF_MIN(lowest, work[at].lowest_semi);
        work[at].ancestor = top;
        work[at].lowest_semi = lowest;
    }
    return lowest;
}

/* Stops at `floor`, below which no holder can lead. Half of all edges go to such shared objects. */
static uint32_t semidominator(const finder *f, uint32_t vertex, uint32_t floor)
{
    enum { AHEAD = 8 };
    const hf_spanning_tree *span = &f->span;
    const uint32_t *holders = f->predecessors.holders;
    bool in_page = hf_bits_has(span->in_page, vertex);
    uint32_t semi = hf_bits_has(span->held_by_root, vertex) ? 0 : span->parent[vertex];
    for (size_t i = f->list_at[vertex]; holders[i] != HF_NONE && semi > floor; i++) {
        uint32_t later = holders[HF_MIN(i + AHEAD, f->predecessors.length - 1)];
        __builtin_prefetch(&f->work[HF_MIN(later, f->count - 1)]);
        uint32_t holder = holders[i];
        if (holder >= span->reached_count || (in_page && !hf_bits_has(span->in_page, holder)))
            continue;
        uint32_t lowest = holder > vertex ? evaluate(f->work, holder, vertex) : holder;
        semi = HF_MIN(semi, lowest);
    }
    return semi;
}

static void find_semidominators(const finder *f)
{
    enum { AHEAD = 24 };
    uint32_t page_floor = 1; /* only the page leads into the page, so the root must hold a part */
    for (uint32_t vertex = f->count; vertex-- > 1;) {
        __builtin_prefetch(
            &f->predecessors.holders[f->list_at[vertex > AHEAD ? vertex - AHEAD : 0]]);
        bool in_page = hf_bits_has(f->span.in_page, vertex);
        uint32_t semi = f->semi[vertex] = semidominator(f, vertex, in_page ? page_floor : 0);
        f->work[vertex] = (workspace){.ancestor = f->span.parent[vertex], .lowest_semi = semi};
        if (in_page && semi == 0 && vertex < f->span.reached_count)
            page_floor = 0;
    }
}

/*
 * Replaces each parent by the dominator: its nearest dominator-tree ancestor at or before the
 * semidominator. Walking there is quadratic on ladders, so this takes Myers's skew-binary jumps.
 */
static void find_dominators(const finder *f)
{
    workspace *work = f->work;
    uint32_t *parent = f->span.parent;
    work[0] = (workspace){.jump = 0, .depth = 0};
    for (uint32_t vertex = 1; vertex < f->count; vertex++) {
        uint32_t semi = f->semi[vertex];
        uint32_t at = semi ? parent[vertex] : 0;
        while (at > semi)
            at = work[at].jump > semi ? work[at].jump : parent[at];
        workspace far = work[work[at].jump];
        bool even = work[at].depth - far.depth == far.depth - work[far.jump].depth;
        parent[vertex] = at;
        work[vertex] = (workspace){.jump = even ? far.jump : at, .depth = work[at].depth + 1};
    }
}

/* Renumbers the vertices in the dominator tree's own preorder. */
static void assign_ranks(const finder *f)
{
    workspace *work = f->work;
    const uint32_t *parent = f->span.parent;
    for (uint32_t vertex = 0; vertex < f->count; vertex++)
        work[vertex] = (workspace){.subtree_count = 1, .next_rank = 0};
    for (uint32_t vertex = f->count; vertex-- > 1;)
        work[parent[vertex]].subtree_count += work[vertex].subtree_count;
    for (uint32_t vertex = 0; vertex < f->count; vertex++) {
        uint32_t rank = f->rank_at[vertex] = work[parent[vertex]].next_rank;
        work[parent[vertex]].next_rank += work[vertex].subtree_count;
        work[vertex].next_rank = rank + 1;
    }
}

static void store_ends(void *context, size_t first, size_t end)
{
    const finder *f = context;
    for (size_t vertex = first; vertex < end; vertex++)
        f->out->end[f->rank_at[vertex]] = f->rank_at[vertex] + f->work[vertex].subtree_count;
}

static void store_parents(void *context, size_t first, size_t end)
{
    const finder *f = context;
    for (size_t vertex = first; vertex < end; vertex++)
        f->out->parent[f->rank_at[vertex]] = f->rank_at[f->span.parent[vertex]];
}

static void rank_nodes(void *context, size_t first, size_t end)
{
    const finder *f = context;
    for (size_t node = first; node < end; node++) {
        uint32_t rank = f->out->rank[node] = f->rank_at[f->span.vertex_of[node]];
        f->out->node_at[rank] = (uint32_t)node;
    }
}

/* The result takes over two of the search's columns, as each is finished with. */
static hf_dominators *take_tree(finder *f)
{
    hf_dominators *tree = f->out = HF_NEW(hf_dominators, 1);
    *tree = (hf_dominators){.count = f->count,
                            .rank = f->span.vertex_of,
                            .node_at = f->span.parent,
                            .end = HF_NEW(uint32_t, f->count)};
    hf_run_ranges(f->count, store_ends, f);
    hf_free(f->work);
    tree->parent = HF_NEW(uint32_t, f->count);
    hf_run_ranges(f->count, store_parents, f);
    hf_run_ranges(f->count, rank_nodes, f);
    hf_free(f->rank_at);
    return tree;
}

static finder read_edges(const hf_graph *graph)
{
    finder f = {.graph = graph, .count = graph->node_count};
    hf_run_both((hf_job){search, &f}, (hf_job){list_predecessors, &f});
    return f;
}

static hf_dominators *find_tree(finder f)
{
    hf_phase phase = hf_phase_begin("dominators");
    renumber_predecessors(&f);
    f.work = HF_NEW(workspace, f.count);
    find_semidominators(&f);
    hf_free(f.predecessors.holders);
    hf_free(f.span.in_page);
    hf_free(f.span.held_by_root);
    find_dominators(&f);
    assign_ranks(&f);
    hf_dominators *tree = take_tree(&f);
    hf_phase_end(phase);
    return tree;
}

hf_dominators *hf_dominators_new(const hf_graph *graph)
{
    return find_tree(read_edges(graph));
}

hf_dominators *hf_dominators_from_edges(hf_graph *graph)
{
    finder f = read_edges(graph);
    hf_graph_drop_edges(graph);
    return find_tree(f);
}

void hf_dominators_free(hf_dominators *tree)
{
    if (!tree)
        return;
    hf_free(tree->rank);
    hf_free(tree->node_at);
    hf_free(tree->parent);
    hf_free(tree->end);
    hf_wide_clear(&tree->retained_bytes);
    hf_free(tree);
}

typedef struct {
    const hf_dominators *tree;
    const hf_wide_column *sizes;
} weighing;

static void copy_narrow_sizes(void *context, size_t first, size_t end)
{
    const weighing *w = context;
    for (size_t rank = first; rank < end; rank++)
        w->tree->retained_bytes.narrow[rank] = w->sizes->narrow[w->tree->node_at[rank]];
}

void hf_dominators_weigh(hf_dominators *tree, const hf_wide_column *sizes)
{
    hf_wide_column *retained = &tree->retained_bytes;
    retained->narrow = HF_NEW(uint32_t, tree->count);
    hf_run_ranges(tree->count, copy_narrow_sizes, &(weighing){tree, sizes});
    for (uint32_t rank = 0; sizes->wide.count && rank < tree->count; rank++)
        hf_wide_set(retained, rank, hf_wide_get(sizes, tree->node_at[rank]));
    for (uint32_t rank = tree->count; rank-- > 1;)
        hf_wide_add(retained, tree->parent[rank], hf_wide_get(retained, rank));
}
