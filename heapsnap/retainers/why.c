#include "heapsnap/retainers/why.h"

#include "base/sort.h"
#include "heapsnap/pairs.h"
#include "heapsnap/queries/allocations.h"
#include "heapsnap/retainers/avoid.h"
#include "heapsnap/retainers/groups.h"
#include "heapsnap/retainers/references.h"

enum { MOST_ALLOCATION_SITES = 3, MOST_KEY_PATHS = 20 };

typedef struct {
    const hf_heap *heap;
    hf_why_options options;
    hf_cuts cuts;
    hf_reach reach;
    hf_bits *relevant, *blocked; /* for one object: the nodes that may lead to it, and the rest */
    hf_path_writer writer;
    hf_why out;
} search;

static bool is_weak_value(const hf_graph *graph, hf_step step)
{
    return step.parent != HF_NONE && step.edge != HF_NONE && hf_is_pair_edge(graph, step.edge);
}

/* In `next.set(last, last = {})`, each key is itself a value. Returns the step of the first key. */
static uint32_t follow_keys(const search *s, hf_route *route, uint32_t step)
{
    const hf_graph *graph = s->heap->graph;
    const hf_step *steps = s->reach.steps;
    hf_map key_steps = {0}; /* by value; of several, the key with the shortest path */
    for (uint32_t i = is_weak_value(graph, steps[step]) ? s->reach.count : 0; i-- > 0;)
        HF_FOR_EDGES (edge, graph, steps[i].node)
            if (hf_edge_type_of(graph, edge) == HF_EDGE_PAIR_KEY)
                hf_map_put(&key_steps, hf_edge_to(graph, edge), i);
    uint32_t first = step;
    size_t links = 0;
    for (; links <= key_steps.count && is_weak_value(graph, steps[first]) &&
           hf_map_has(&key_steps, steps[first].node);
         links++)
        first = hf_map_index(&key_steps, steps[first].node);
    bool is_cycle = links > key_steps.count;
    hf_map_clear(&key_steps);
    route->key_links = is_cycle ? 0 : (int64_t)links;
    return is_cycle ? step : first;
}

static void trace_key(search *s, const hf_reach *reach, hf_route *route)
{
    const hf_graph *graph = s->heap->graph;
    if (!route->path.weak_steps.count || s->out.routes.count >= MOST_KEY_PATHS)
        return;
    hf_step value = reach->steps[HF_LAST(&route->path.weak_steps)];
    hf_pair_key key;
    if (!hf_key_of_pair(&key, graph, reach->steps[value.parent].node, value.edge))
        return;
    uint32_t step = hf_step_of(&s->reach, hf_node_with_id(graph, key.id));
    if (step == HF_NONE)
        return;
    hf_path path = hf_path_to(&s->writer, &s->reach, follow_keys(s, route, step));
    hf_sink_write(&route->key_path, hf_sink_contents(&path.text));
    hf_path_clear(&path);
}

static void add_route(search *s, const hf_reach *reach, hf_path path, const hf_group *group)
{
    hf_route route = {.path = path,
                      .forks = group->fork != HF_NONE,
                      .count = (int64_t)group->nodes.count,
                      .retained_bytes = (int64_t)group->retained.bytes};
    hf_write_allocation_sites(&route.allocation, s->heap, group->nodes.items, group->nodes.count,
                              MOST_ALLOCATION_SITES);
    trace_key(s, reach, &route);
    HF_PUSH(&s->out.routes, route);
}

/* Takes over the path to one object. False if it reads as an earlier one does, as a Set's do. */
static bool add_single_route(search *s, const hf_reach *reach, hf_path path, uint32_t node)
{
    for (size_t i = 0; i < s->out.routes.count; i++) {
        if (hf_text_equal(hf_sink_contents(&s->out.routes.items[i].path.text),
                          hf_sink_contents(&path.text))) {
            s->out.routes.items[i].has_twins = true;
            hf_path_clear(&path);
            return false;
        }
    }
    hf_group alone = {.nodes = {&node, 1, 1}, .fork = HF_NONE};
    alone.retained.bytes = (uint64_t)s->out.retained_bytes;
    add_route(s, reach, path, &alone);
    return true;
}

/* Without the reverse index, any node may lead to the goal. */
static void narrow_search(search *s, uint32_t goal)
{
    const hf_program *program = s->heap->program;
    uint32_t count = program->graph->node_count;
    hf_bits *anchors = hf_bits_new(count);
    for (size_t i = 0; i < program->anchors.count; i++)
        hf_bits_add(anchors, program->anchors.items[i].node);
    bool has_index = s->heap->reverse.first;
    s->relevant =
        has_index ? hf_ancestors_of(&s->heap->reverse, count, goal, anchors) : hf_bits_new(count);
    s->blocked = hf_bits_new(count);
    for (size_t word = 0; word <= count / 64; word++) {
        s->relevant[word] |= has_index ? 0 : ~(hf_bits)0;
        s->blocked[word] = ~s->relevant[word] | (s->cuts.nodes ? s->cuts.nodes[word] : 0);
    }
    hf_free(anchors);
}

/* The first relevant node from this one on, or the count of nodes. */
static uint32_t next_relevant(const search *s, uint32_t node)
{
    return (uint32_t)hf_bits_next(s->relevant, node, s->heap->graph->node_count);
}

/* The references and the nodes of the paths so far. */
typedef struct {
    hf_bits *edges, *nodes;
} trail;

/* Adds a path, and says whether any of its references is new. */
static bool use_path(trail *used, const hf_reach *reach, uint32_t step)
{
    const hf_step *steps = reach->steps;
    hf_references references = {0};
    bool is_new = false;
    for (uint32_t referent = steps[step].node; steps[step].parent != HF_NONE;
         step = steps[step].parent) {
        uint32_t holder = steps[steps[step].parent].node;
        is_new |= hf_bits_claim(used->edges, steps[step].edge) && steps[step].node == referent;
        hf_bits_add(used->nodes, referent);
        if (reach->program->roles[holder] != HF_ROLE_STORE) {
            hf_references_add(&references, holder, referent);
            referent = holder;
        }
    }
    hf_references_finish(&references, reach->program, used->edges);
    return is_new;
}

/* Whether an unused reference leads into a path, which spares a search where none does. */
static bool has_other_way_in(const search *s, const trail *used, const hf_bits *dead_ends)
{
    const hf_graph *graph = s->heap->graph;
    for (uint32_t node = 0; (node = next_relevant(s, node)) < graph->node_count; node++) {
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t referent = hf_edge_to(graph, edge);
            if (hf_bits_has(used->nodes, referent) &&
                hf_edge_type_of(graph, edge) != HF_EDGE_WEAK && !hf_bits_has(used->edges, edge) &&
                !hf_bits_has(s->cuts.edges, edge) && !hf_bits_has(dead_ends, node) &&
                referent != node)
                return true;
        }
    }
    return false;
}

/* The nodes that no path passes through. The caller frees the set. */
static hf_bits *find_dead_ends(const search *s)
{
    hf_bits *dead_ends = hf_bits_new(s->reach.count);
    for (uint32_t i = 0; i < s->reach.count; i++) {
        hf_step step = s->reach.steps[i];
        if (hf_is_unreachable(&s->reach, step) ||
            (s->cuts.nodes && hf_bits_has(s->cuts.nodes, step.node)))
            hf_bits_add(dead_ends, step.node);
    }
    return dead_ends;
}

/* A WeakMap's key and its table hold the value together, so they are not two ways. */
static void block_pair_keys(search *s)
{
    const hf_graph *graph = s->heap->graph;
    if (!s->cuts.edges)
        s->cuts.edges = hf_bits_new(graph->edge_count);
    for (uint32_t node = 0; (node = next_relevant(s, node)) < graph->node_count; node++)
        HF_FOR_EDGES (edge, graph, node)
            if (hf_edge_type_of(graph, edge) == HF_EDGE_PAIR_KEY)
                hf_bits_add(s->cuts.edges, edge);
}

/* Whether it leads to a collection's entries or to a call's variables, which come and go. */
static bool is_passing(const hf_graph *graph, uint32_t edge)
{
    hf_edge_type type = hf_edge_type_of(graph, edge);
    hf_word word = type == HF_EDGE_INTERNAL ? hf_edge_word(graph, edge) : HF_WORD_NONE;
    return type == HF_EDGE_ELEMENT || word == HF_WORD_TABLE || word == HF_WORD_ELEMENTS ||
           word == HF_WORD_REGISTERS || word == HF_WORD_REACTIONS;
}

static hf_bits *find_passing_edges(const search *s)
{
    const hf_graph *graph = s->heap->graph;
    hf_bits *edges = hf_bits_new(graph->edge_count);
    for (uint32_t node = 0; (node = next_relevant(s, node)) < graph->node_count; node++)
        HF_FOR_EDGES (edge, graph, node)
            if (is_passing(graph, edge) || hf_bits_has(s->cuts.edges, edge))
                hf_bits_add(edges, edge);
    HF_FOR_EDGES (edge, graph, graph->root)
        hf_bits_add(edges, edge);
    return edges;
}

/* Under load, the shortest way to `app.services.db.pool` may be through a request that uses it. */
static void find_lasting_route(search *s, trail *used, uint32_t node)
{
    hf_bits *passing = find_passing_edges(s);
    hf_reach reach =
        hf_search(s->heap->program, (hf_reach_options){s->blocked, passing, NULL, true, node});
    uint32_t step = hf_step_of(&reach, node);
    hf_path path = hf_path_to(&s->writer, &reach, step);
    if (path.is_lasting) {
        (void)add_single_route(s, &reach, path, node);
        (void)use_path(used, &reach, step);
    } else {
        hf_path_clear(&path);
    }
    hf_free(reach.steps);
    hf_free(passing);
}

/*
 * Each further search takes the references of earlier paths only where there is no other way. If it
 * comes back with a known path, a longer one may hide behind that, so its last edge is closed.
 */
static void find_further_routes(search *s, trail *used, const hf_bits *dead_ends, uint32_t node)
{
    enum { MOST_ROUTES = 20, MOST_RETRIES = 4 };
    hf_reach_options options = {s->blocked, s->cuts.edges, used->edges, true, node};
    for (int retries = 0; (s->out.more_may_exist = has_other_way_in(s, used, dead_ends));) {
        if (s->out.routes.count == HF_MIN(s->options.limit, MOST_ROUTES) || retries == MOST_RETRIES)
            break;
        hf_reach other = hf_search(s->heap->program, options);
        uint32_t step = hf_step_of(&other, node);
        hf_step last = other.steps[step];
        bool is_new = use_path(used, &other, step);
        if (is_new && !add_single_route(s, &other, hf_path_to(&s->writer, &other, step), node))
            retries++;
        hf_free(other.steps);
        if (!is_new && (s->out.routes.count == 1 || last.parent == HF_NONE)) {
            s->out.more_may_exist = false;
            break;
        }
        if (!is_new) {
            hf_bits_add(s->cuts.edges, last.edge);
            retries++;
        }
    }
}

static void explain_one(search *s, uint32_t node)
{
    const hf_graph *graph = s->heap->graph;
    uint32_t step = hf_step_of(&s->reach, node);
    s->out.retained_bytes = (int64_t)hf_retained(s->heap->dominators, node);
    if (hf_is_unreachable(&s->reach, s->reach.steps[step])) {
        s->out.unheld_count = 1;
        return;
    }
    trail used = {hf_bits_new(graph->edge_count), hf_bits_new(graph->node_count)};
    hf_bits *dead_ends = find_dead_ends(s);
    narrow_search(s, node);
    block_pair_keys(s);
    (void)use_path(&used, &s->reach, step);
    hf_path shortest = hf_path_to(&s->writer, &s->reach, step);
    if (!shortest.is_lasting && has_other_way_in(s, &used, dead_ends))
        find_lasting_route(s, &used, node);
    if (s->out.routes.count < s->options.limit) {
        (void)add_single_route(s, &s->reach, shortest, node);
        find_further_routes(s, &used, dead_ends, node);
    } else {
        hf_path_clear(&shortest);
        s->out.more_may_exist = true;
    }
    hf_free(s->relevant);
    hf_free(s->blocked);
    hf_free(dead_ends);
    hf_free(used.edges);
    hf_free(used.nodes);
}

static int by_size(const void *all, uint32_t i, uint32_t j)
{
    const hf_group *a = (const hf_group *)all + i;
    const hf_group *b = (const hf_group *)all + j;
    int order = HF_ORDER(b->retained.bytes, a->retained.bytes);
    return order ? order : HF_ORDER(b->nodes.count, a->nodes.count);
}

static void explain_many(search *s, const hf_indexes *nodes)
{
    hf_owners avoiding = s->options.avoid ? hf_owners_new(&s->reach, false) : (hf_owners){0};
    hf_groups groups = hf_group_by_path(&s->writer, &s->reach,
                                        s->options.avoid ? &avoiding : &s->heap->owners, nodes);
    uint32_t *order = hf_sorted_range(groups.all.count, by_size, groups.all.items);
    for (size_t i = 0; i < groups.all.count && i < s->options.limit; i++) {
        const hf_group *g = &groups.all.items[order[i]];
        add_route(s, &s->reach,
                  g->fork == HF_NONE ? hf_path_to(&s->writer, &s->reach, g->example)
                                     : hf_path_below(&s->writer, &s->reach, g->fork, g->example),
                  g);
    }
    s->out.omitted_count = groups.all.count - s->out.routes.count;
    s->out.unheld_count = groups.unheld_count;
    s->out.retained_bytes = groups.retained_bytes;
    hf_free(order);
    hf_groups_clear(&groups);
    hf_owners_clear(&avoiding);
}

hf_why hf_ask_why(const hf_heap *heap, const hf_indexes *nodes, hf_why_options options)
{
    search s = {.heap = heap, .options = options, .reach = heap->reach};
    s.writer =
        (hf_path_writer){.heap = heap, .internals = options.internals, .exact = nodes->count == 1};
    if (options.avoid)
        s.reach = hf_search_avoiding(&s.cuts, heap, options.avoid);
    s.out.avoided_nothing = options.avoid && !s.cuts.any_matched;
    if (nodes->count == 1)
        explain_one(&s, nodes->items[0]);
    else
        explain_many(&s, nodes);
    if (options.avoid)
        hf_free(s.reach.steps);
    hf_free(s.cuts.nodes);
    hf_free(s.cuts.edges);
    hf_path_writer_clear(&s.writer);
    return s.out;
}

void hf_why_clear(hf_why *why)
{
    for (size_t i = 0; i < why->routes.count; i++) {
        hf_path_clear(&why->routes.items[i].path);
        hf_sink_free(&why->routes.items[i].allocation);
        hf_sink_free(&why->routes.items[i].key_path);
    }
    hf_free(why->routes.items);
    *why = (hf_why){0};
}
