/*
 * DevTools ignores edges from outside the page into it, so that the debugger and the engine do not
 * appear to hold the page's objects. Searching the page first finds it without a pass of its own.
 */
#include "heapsnap/devtools/spanning.h"

#include "heapsnap/pairs.h"

#include "base/bits.h"
#include "base/phase.h"

typedef struct {
    const hf_graph *graph;
    hf_spanning_tree tree;
    uint32_t count;
    hf_bits *visited; /* small enough to stay in the cache, as the numbers are not */
    bool in_page;
    hf_bits *page;        /* NULL until the page has been searched, or if there is none */
    hf_indexes page_rest; /* in the page, though perhaps not by essential edges */
} search;

static inline bool is_essential(const hf_graph *graph, uint32_t edge)
{
    hf_edge_type type = hf_edge_type_of(graph, edge);
    return type != HF_EDGE_WEAK && type != HF_EDGE_SHORTCUT &&
           (type != HF_EDGE_PAIR_TABLE || hf_is_cut_pair(graph, edge));
}

static bool enters_page(const search *s, uint32_t source, uint32_t target)
{
    return s->page && hf_bits_has(s->page, target) && !hf_bits_has(s->page, source);
}

static uint32_t add_vertex(search *s, uint32_t node, uint32_t parent)
{
    uint32_t vertex = s->count++;
    hf_bits_add(s->visited, node);
    s->tree.number[node] = vertex;
    s->tree.vertices[vertex] = (hf_vertex){
        .parent = parent, .semi = parent, .node = node, .next_edge = s->graph->first_edge[node]};
    return vertex;
}

/* Goes through a vertex's edges until one leads to a new node, and returns that or HF_NONE. */
static uint32_t advance(search *s, hf_vertex *vertex)
{
    const hf_graph *graph = s->graph;
    for (uint32_t edge = vertex->next_edge, end = graph->first_edge[vertex->node + 1]; edge < end;
         edge++) {
        uint32_t target = hf_edge_target(graph, edge);
        if (hf_bits_has(s->visited, target))
            continue;
        hf_edge_type type = hf_edge_type_of(graph, edge);
        if (is_essential(graph, edge) && target != graph->root &&
            !enters_page(s, vertex->node, target)) {
            vertex->next_edge = edge + 1;
            return target;
        }
        if (s->in_page && type != HF_EDGE_WEAK)
            HF_PUSH(&s->page_rest, target);
    }
    return HF_NONE;
}

static void search_from_root(search *s, uint32_t node)
{
    if (node == s->graph->root)
        return;
    if (hf_bits_has(s->visited, node)) {
        s->tree.vertices[s->tree.number[node]].semi = 0;
        return;
    }
    for (uint32_t vertex = add_vertex(s, node, 0); vertex != 0;) {
        uint32_t child = advance(s, &s->tree.vertices[vertex]);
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
    memcpy(s->page, s->visited, (graph->node_count / 64 + 1) * sizeof *s->page);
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
        if (hf_bits_has(s->visited, node))
            continue;
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t target = hf_edge_target(graph, edge);
            if (target != node && is_essential(graph, edge) && !enters_page(s, node, target))
                hf_bits_add(held, target);
        }
    }
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (!hf_bits_has(s->visited, node) && !hf_bits_has(held, node))
            search_from_root(s, node);
    hf_free(held);
}

/*
 * An edge from a lower number settles at once. The others are counted, and then on a second pass
 * listed: four bytes each, in a row, where lists that the search linked took eight and were slower.
 */
static inline void pass_over_edges(search *s, uint32_t reached_count, uint32_t *predecessors)
{
    enum { AHEAD = 32 };
    const hf_graph graph = *s->graph;
    const uint32_t *number = s->tree.number;
    hf_vertex *vertices = s->tree.vertices;
    for (uint32_t node = 0; node < graph.node_count; node++) {
        uint32_t from = number[node];
        if (from == 0 || from >= reached_count)
            continue;
        bool outside_page = s->page && !hf_bits_has(s->page, node);
        HF_FOR_EDGES (edge, &graph, node) {
            if (edge + 2 * AHEAD < graph.edge_count) {
                __builtin_prefetch(&number[hf_edge_target(&graph, edge + 2 * AHEAD)]);
                __builtin_prefetch(&vertices[number[hf_edge_target(&graph, edge + AHEAD)]]);
            }
            uint32_t target = hf_edge_target(&graph, edge);
            if (!is_essential(&graph, edge) || (outside_page && hf_bits_has(s->page, target)))
                continue;
            uint32_t to = number[target];
            if (from > to && predecessors)
                predecessors[--vertices[to].first_predecessor] = from;
            else if (from > to)
                vertices[to].first_predecessor++;
            else if (!predecessors)
                vertices[to].semi = HF_MIN(vertices[to].semi, from);
        }
    }
}

static void list_predecessors(search *s, uint32_t reached_count)
{
    hf_spanning_tree *tree = &s->tree;
    for (uint32_t vertex = 0; vertex < s->count; vertex++)
        tree->vertices[vertex].first_predecessor = 0;
    pass_over_edges(s, reached_count, NULL);
    for (uint32_t vertex = 0; vertex < s->count; vertex++)
        tree->vertices[vertex].first_predecessor = tree->predecessor_count +=
            tree->vertices[vertex].first_predecessor;
    tree->predecessors = HF_NEW(uint32_t, tree->predecessor_count);
    pass_over_edges(s, reached_count, tree->predecessors);
}

hf_spanning_tree hf_span(const hf_graph *graph)
{
    uint32_t count = graph->node_count;
    search s = {.graph = graph,
                .tree = {.vertices = HF_NEW(hf_vertex, count), .number = HF_NEW(uint32_t, count)},
                .visited = hf_bits_new(count)};
    add_vertex(&s, graph->root, 0);
    hf_bits_remove(s.visited, graph->root); /* an edge back to it makes it part of the page */
    search_page(&s);
    hf_bits_add(s.visited, graph->root);
    HF_FOR_EDGES (edge, graph, graph->root)
        if (is_essential(graph, edge))
            search_from_root(&s, hf_edge_target(graph, edge));
    search_orphans(&s);

    /* What is left is cycles of garbage, whose edges count for nothing. */
    uint32_t reached_count = s.count;
    for (uint32_t node = 0; s.count < count; node++)
        if (!hf_bits_has(s.visited, node))
            add_vertex(&s, node, 0);
    hf_phase phase = hf_phase_begin("predecessors");
    list_predecessors(&s, reached_count);
    hf_phase_end(phase);

    hf_free(s.visited);
    hf_free(s.page);
    hf_free(s.page_rest.items);
    return s.tree;
}
