/*
 * DevTools ignores edges from outside the page into it, so that the debugger and the engine do not
 * appear to hold the page's objects. Searching the page first finds it without a pass of its own.
 */
#include "heapsnap/devtools/spanning.h"

typedef struct {
    uint32_t vertex, next_edge, end_edge;
} cursor;

typedef struct {
    const hf_graph *graph;
    hf_spanning_tree tree;
    uint32_t count;
    hf_bits *visited; /* small enough to stay in the cache, as the numbers are not */
    HF_ARRAY(cursor) unfinished;
    bool in_page;
    hf_bits *page;        /* NULL until the page has been searched, or if there is none */
    hf_indexes page_rest; /* in the page, though perhaps not by essential edges */
} search;

static bool enters_page(const search *s, uint32_t source, uint32_t referent)
{
    return s->page && hf_bits_has(s->page, referent) && !hf_bits_has(s->page, source);
}

static uint32_t add_vertex(search *s, uint32_t node, uint32_t parent)
{
    uint32_t vertex = s->count++;
    hf_bits_add(s->visited, node);
    s->tree.vertex_of[node] = vertex;
    s->tree.node_at[vertex] = node;
    s->tree.parent[vertex] = parent;
    if (s->in_page || (s->page && hf_bits_has(s->page, node)))
        hf_bits_add(s->tree.in_page, vertex);
    return vertex;
}

/* Goes through a node's edges until one leads to a new node, and returns that or HF_NONE. */
static uint32_t advance(search *s, cursor *at)
{
    const hf_graph *graph = s->graph;
    for (uint32_t edge = at->next_edge; edge < at->end_edge; edge++) {
        uint32_t referent = hf_edge_to(graph, edge);
        if (hf_bits_has(s->visited, referent))
            continue;
        hf_edge_type type = hf_edge_type_of(graph, edge);
        if (hf_is_essential(graph, edge) && referent != graph->root &&
            (s->in_page || !enters_page(s, s->tree.node_at[at->vertex], referent))) {
            at->next_edge = edge + 1;
            return referent;
        }
        if (s->in_page && type != HF_EDGE_WEAK)
            HF_PUSH(&s->page_rest, referent);
    }
    return HF_NONE;
}

static cursor enter(search *s, uint32_t node, uint32_t parent)
{
    const hf_graph *graph = s->graph;
    return (cursor){add_vertex(s, node, parent), graph->first_edge[node],
                    graph->first_edge[node + 1]};
}

static void search_from_root(search *s, uint32_t node)
{
    if (node == s->graph->root)
        return;
    if (hf_bits_has(s->visited, node)) {
        hf_bits_add(s->tree.held_by_root, s->tree.vertex_of[node]);
        return;
    }
    for (cursor at = enter(s, node, 0);;) {
        uint32_t child = advance(s, &at);
        if (child == HF_NONE && s->unfinished.count == 0)
            return;
        if (child == HF_NONE) {
            at = s->unfinished.items[--s->unfinished.count];
            continue;
        }
        if (at.next_edge < at.end_edge)
            HF_PUSH(&s->unfinished, at);
        at = enter(s, child, at.vertex);
    }
}

static void search_page(search *s)
{
    const hf_graph *graph = s->graph;
    s->in_page = true;
    for (size_t i = 0; i < graph->page_starts.count; i++) {
        search_from_root(s, graph->page_starts.items[i]);
        HF_PUSH(&s->page_rest, graph->page_starts.items[i]);
    }
    s->in_page = false;
    if (!s->page_rest.count)
        return;
    s->page = hf_bits_new(graph->node_count);
    memcpy(s->page, s->visited, (graph->node_count / 64 + 1) * sizeof *s->page);
    while (s->page_rest.count) {
        uint32_t node = s->page_rest.items[--s->page_rest.count];
        if (!hf_bits_claim(s->page, node))
            continue;
        HF_FOR_EDGES (edge, graph, node)
            if (hf_edge_type_of(graph, edge) != HF_EDGE_WEAK)
                HF_PUSH(&s->page_rest, hf_edge_to(graph, edge));
    }
}

/* Nodes that nothing holds become roots. Only an unreached node can hold an unreached one. */
static void search_orphans(search *s)
{
    const hf_graph *graph = s->graph;
    hf_bits *held = hf_bits_new(graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (hf_bits_has(s->visited, node))
            continue;
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t referent = hf_edge_to(graph, edge);
            if (referent != node && hf_is_essential(graph, edge) && !enters_page(s, node, referent))
                hf_bits_add(held, referent);
        }
    }
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (!hf_bits_has(s->visited, node) && !hf_bits_has(held, node))
            search_from_root(s, node);
    hf_free(held);
}

hf_spanning_tree hf_span(const hf_graph *graph)
{
    uint32_t count = graph->node_count;
    search s = {.graph = graph,
                .tree = {.vertex_of = HF_NEW(uint32_t, count),
                         .node_at = HF_NEW(uint32_t, count),
                         .parent = HF_NEW(uint32_t, count),
                         .in_page = hf_bits_new(count),
                         .held_by_root = hf_bits_new(count)},
                .visited = hf_bits_new(count)};
    add_vertex(&s, graph->root, 0);
    hf_bits_remove(s.visited, graph->root); /* an edge back to it makes it part of the page */
    search_page(&s);
    hf_bits_add(s.visited, graph->root);
    HF_FOR_EDGES (edge, graph, graph->root)
        if (hf_is_essential(graph, edge))
            search_from_root(&s, hf_edge_to(graph, edge));
    search_orphans(&s);

    s.tree.reached_count = s.count;
    for (uint32_t node = 0; s.count < count; node++)
        if (!hf_bits_has(s.visited, node))
            add_vertex(&s, node, 0);

    hf_free(s.unfinished.items);
    hf_free(s.visited);
    hf_free(s.page);
    hf_free(s.page_rest.items);
    return s.tree;
}
