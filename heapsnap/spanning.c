/*
 * DevTools ignores edges from outside the page into it, so that the debugger and the engine do not
 * appear to hold the page's objects. Searching the page first finds it without a pass of its own.
 */
#include "heapsnap/spanning.h"

#include "base/bits.h"

#define FINISHED HF_NONE /* in place of a vertex's next edge */

typedef struct {
    const hf_graph *graph;
    hf_spanning_tree tree;
    uint32_t count;
    HF_ARRAY(hf_predecessor) predecessors;
    bool in_page;
    hf_bits *page;        /* NULL until the page has been searched, or if there is none */
    hf_indexes page_rest; /* in the page, though perhaps not by essential edges */
} search;

static bool type_is_essential(hf_edge_type type)
{
    return type != HF_EDGE_WEAK && type != HF_EDGE_SHORTCUT && type != HF_EDGE_PAIR_TABLE;
}

static bool enters_page(const search *s, uint32_t source, uint32_t target)
{
    return s->page && hf_bits_has(s->page, target) && !hf_bits_has(s->page, source);
}

static uint32_t add_vertex(search *s, uint32_t node, uint32_t parent)
{
    uint32_t vertex = s->count++;
    s->tree.number[node] = vertex;
    s->tree.node_at[vertex] = node;
    s->tree.vertices[vertex] =
        (hf_vertex){.parent = parent, .semi = parent, .next_edge = s->graph->first_edge[node]};
    return vertex;
}

/*
 * An edge from a higher number matters through the tree path above its source. A descendant's path
 * includes its ancestor's, so of two such sources only the descendant is kept.
 */
static void note_edge(search *s, uint32_t from, uint32_t to)
{
    hf_vertex *target = &s->tree.vertices[to];
    if (from <= to) {
        target->semi = HF_MIN(target->semi, from);
        return;
    }
    if (target->predecessors) {
        hf_predecessor *last = &s->predecessors.items[target->predecessors];
        if (last->vertex >= from)
            return;
        if (s->tree.vertices[last->vertex].next_edge != FINISHED) {
            last->vertex = from;
            return;
        }
    }
    HF_PUSH(&s->predecessors, (hf_predecessor){from, target->predecessors});
    target->predecessors = (uint32_t)s->predecessors.count - 1;
}

/* Goes through a vertex's edges until one leads to a new node, and returns that or HF_NONE. */
static uint32_t advance(search *s, uint32_t vertex)
{
    const hf_graph *graph = s->graph;
    uint32_t node = s->tree.node_at[vertex];
    uint32_t *next_edge = &s->tree.vertices[vertex].next_edge;
    for (uint32_t edge = *next_edge, end = graph->first_edge[node + 1]; edge < end; edge++) {
        uint32_t target = hf_edge_target(graph, edge);
        hf_edge_type type = hf_edge_type_of(graph, edge);
        if (!type_is_essential(type) || target == graph->root) {
            if (s->in_page && type != HF_EDGE_WEAK)
                HF_PUSH(&s->page_rest, target);
        } else if (!enters_page(s, node, target)) {
            if (s->tree.number[target] == HF_NONE) {
                *next_edge = edge + 1;
                return target;
            }
            note_edge(s, vertex, s->tree.number[target]);
        }
    }
    *next_edge = FINISHED;
    return HF_NONE;
}

static void search_from_root(search *s, uint32_t node)
{
    if (s->tree.number[node] != HF_NONE) {
        note_edge(s, 0, s->tree.number[node]);
        return;
    }
    for (uint32_t vertex = add_vertex(s, node, 0); vertex != 0;) {
        uint32_t child = advance(s, vertex);
        vertex = child != HF_NONE ? add_vertex(s, child, vertex) : s->tree.vertices[vertex].parent;
    }
}

static bool starts_page(const hf_graph *graph, uint32_t edge)
{
    uint32_t node = hf_edge_target(graph, edge);
    hf_edge_type type = hf_edge_type_of(graph, edge);
    return type == HF_EDGE_SHORTCUT ||
           (type == HF_EDGE_ELEMENT && graph->type[node] == HF_NODE_SYNTHETIC &&
            hf_node_word(graph, node) == HF_WORD_DOM_TREES);
}

static void search_page(search *s)
{
    const hf_graph *graph = s->graph;
    s->in_page = true;
    HF_FOR_EDGES (edge, graph, graph->root) {
        if (starts_page(graph, edge)) {
            search_from_root(s, hf_edge_target(graph, edge));
            HF_PUSH(&s->page_rest, hf_edge_target(graph, edge));
        }
    }
    s->in_page = false;
    if (!s->page_rest.count)
        return;
    s->page = hf_bits_new(graph->node_count);
    for (uint32_t vertex = 1; vertex < s->count; vertex++)
        hf_bits_add(s->page, s->tree.node_at[vertex]);
    while (s->page_rest.count) {
        uint32_t node = s->page_rest.items[--s->page_rest.count];
        if (!hf_bits_claim(s->page, node))
            continue;
        HF_FOR_EDGES (edge, graph, node)
            if (hf_edge_type_of(graph, edge) != HF_EDGE_WEAK)
                HF_PUSH(&s->page_rest, hf_edge_target(graph, edge));
    }
}

/* Nodes that nothing holds become roots. Only an unreached node can hold an unreached one. */
static void search_orphans(search *s)
{
    const hf_graph *graph = s->graph;
    hf_bits *held = hf_bits_new(graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (s->tree.number[node] != HF_NONE)
            continue;
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t target = hf_edge_target(graph, edge);
            if (target != node && type_is_essential(hf_edge_type_of(graph, edge)) &&
                !enters_page(s, node, target))
                hf_bits_add(held, target);
        }
    }
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (s->tree.number[node] == HF_NONE && !hf_bits_has(held, node))
            search_from_root(s, node);
    hf_free(held);
}

hf_spanning_tree hf_span(const hf_graph *graph)
{
    uint32_t count = graph->node_count;
    search s = {
        .graph = graph,
        .tree = {HF_NEW(hf_vertex, count), HF_NEW(uint32_t, count), hf_new_indexes(count), NULL}};
    HF_RESERVE(&s.predecessors, graph->edge_count / 2); /* pages that stay unused cost nothing */
    HF_PUSH(&s.predecessors, (hf_predecessor){0});
    add_vertex(&s, graph->root, 0);

    search_page(&s);
    HF_FOR_EDGES (edge, graph, graph->root)
        if (type_is_essential(hf_edge_type_of(graph, edge)))
            search_from_root(&s, hf_edge_target(graph, edge));
    search_orphans(&s);
    /* What is left is cycles of garbage, whose edges count for nothing. */
    for (uint32_t node = 0; s.count < count; node++)
        if (s.tree.number[node] == HF_NONE)
            add_vertex(&s, node, 0);

    hf_free(s.page);
    hf_free(s.page_rest.items);
    s.tree.predecessors = s.predecessors.items;
    return s.tree;
}
