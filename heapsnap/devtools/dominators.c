/* Semi-NCA, from Georgiadis, Tarjan and Werneck, "Finding Dominators in Practice" (2006). */
#include "heapsnap/devtools/dominators.h"

#include "base/phase.h"
#include "heapsnap/devtools/spanning.h"

/*
 * The lowest semidominator on the tree path from `from` up to the vertices numbered `done` or less.
 */
static uint32_t evaluate(hf_vertex *vertices, uint32_t from, uint32_t done)
{
    /* Going up reverses the links, so that coming down to compress them needs no stack. */
    uint32_t below = HF_NONE;
    uint32_t at = from;
    while (vertices[at].ancestor > done) {
        uint32_t above = vertices[at].ancestor;
        vertices[at].ancestor = below;
        below = at;
        at = above;
    }
    uint32_t top = vertices[at].ancestor;
    uint32_t lowest = vertices[at].lowest_semi;
    for (at = below; at != HF_NONE; at = below) {
        below = vertices[at].ancestor;
        lowest = HF_MIN(lowest, vertices[at].lowest_semi);
        vertices[at].ancestor = top;
        vertices[at].lowest_semi = lowest;
    }
    return lowest;
}

static void find_semidominators(const hf_spanning_tree *tree, uint32_t count)
{
    enum { AHEAD = 16 };
    uint32_t next = tree->predecessor_count;
    for (uint32_t number = count; number-- > 1;) {
        hf_vertex *vertex = &tree->vertices[number];
        uint32_t semi = vertex->semi;
        for (; next > vertex->first_predecessor && semi; next--) {
            __builtin_prefetch(
                &tree->vertices[tree->predecessors[next > AHEAD ? next - AHEAD : 0]]);
            uint32_t lowest = evaluate(tree->vertices, tree->predecessors[next - 1], number);
            semi = HF_MIN(semi, lowest);
        }
        next = vertex->first_predecessor;
        vertex->semi = vertex->lowest_semi = semi;
        vertex->ancestor = vertex->parent;
    }
}

/*
 * Replaces each parent by the dominator: its nearest dominator-tree ancestor at or before the
 * semidominator. Walking there is quadratic on ladders, so this takes Myers's skew-binary jumps.
 */
static void find_dominators(hf_vertex *vertices, uint32_t count)
{
    vertices[0].jump = vertices[0].depth = 0;
    for (uint32_t number = 1; number < count; number++) {
        hf_vertex *vertex = &vertices[number];
        uint32_t at = vertex->semi ? vertex->parent : 0;
        while (at > vertex->semi)
            at = vertices[at].jump > vertex->semi ? vertices[at].jump : vertices[at].parent;
        const hf_vertex *dominator = &vertices[at];
        const hf_vertex *far = &vertices[dominator->jump];
        bool even = dominator->depth - far->depth == far->depth - vertices[far->jump].depth;
        vertex->parent = at;
        vertex->jump = even ? far->jump : at;
        vertex->depth = dominator->depth + 1;
    }
}

/* Renumbers the nodes in the dominator tree's own preorder. */
static void assign_ranks(hf_dominators *tree, const hf_spanning_tree *span)
{
    hf_vertex *vertices = span->vertices;
    for (uint32_t number = 0; number < tree->count; number++)
        vertices[number].subtree_count = 1;
    for (uint32_t number = tree->count; number-- > 1;)
        vertices[vertices[number].parent].subtree_count += vertices[number].subtree_count;

    vertices[0].next_rank = 0;
    for (uint32_t number = 0; number < tree->count; number++) {
        hf_vertex *vertex = &vertices[number];
        hf_vertex *parent = &vertices[vertex->parent];
        uint32_t rank = parent->next_rank;
        parent->next_rank += vertex->subtree_count;
        vertex->next_rank = rank + 1;
        vertex->semi = rank; /* for its children */
        tree->parent[rank] = parent->semi;
        tree->end[rank] = rank + vertex->subtree_count;
    }
    for (uint32_t node = 0; node < tree->count; node++) {
        tree->rank[node] = vertices[span->number[node]].semi;
        tree->node_at[tree->rank[node]] = node;
    }
}

hf_dominators *hf_dominators_new(const hf_graph *graph)
{
    uint32_t count = graph->node_count;
    hf_phase phase = hf_phase_begin("searching");
    hf_spanning_tree span = hf_span(graph);
    hf_phase_end(phase);

    phase = hf_phase_begin("dominators");
    find_semidominators(&span, count);
    hf_free(span.predecessors);
    find_dominators(span.vertices, count);
    hf_dominators *tree = HF_NEW(hf_dominators, 1);
    *tree = (hf_dominators){count,
                            span.number,
                            HF_NEW(uint32_t, count),
                            HF_NEW(uint32_t, count),
                            HF_NEW(uint32_t, count),
                            NULL};
    assign_ranks(tree, &span);
    hf_free(span.vertices);
    hf_phase_end(phase);
    return tree;
}

void hf_dominators_free(hf_dominators *tree)
{
    if (!tree)
        return;
    hf_free(tree->rank);
    hf_free(tree->node_at);
    hf_free(tree->parent);
    hf_free(tree->end);
    hf_free(tree->retained_bytes);
    hf_free(tree);
}

void hf_dominators_weigh(hf_dominators *tree, const hf_wide_column *sizes)
{
    uint64_t *retained = tree->retained_bytes = HF_NEW(uint64_t, tree->count);
    for (uint32_t rank = 0; rank < tree->count; rank++)
        retained[rank] = hf_wide_get(sizes, tree->node_at[rank]);
    for (uint32_t rank = tree->count; rank-- > 1;)
        retained[tree->parent[rank]] += retained[rank];
}
