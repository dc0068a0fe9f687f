#include "heapsnap/retainers/why.h"

#include "base/sort.h"
#include "heapsnap/queries/allocations.h"
#include "heapsnap/retainers/avoid.h"
#include "heapsnap/retainers/references.h"

enum { MOST_ALLOCATION_SITES = 3, MOST_KEY_PATHS = 20 };

typedef struct {
    const hf_heap *heap;
    hf_why_options options;
    hf_cuts cuts;
    hf_reach reach;
    hf_path_writer writer;
    hf_why out;
} inquiry;

static void trace_key(inquiry *q, hf_route *route)
{
    hf_pair_name pair;
    const hf_graph *graph = q->heap->graph;
    if (!route->path.weak_edges.count || q->out.routes.count >= MOST_KEY_PATHS ||
        !hf_parse_pair_name(&pair, hf_edge_text(graph, HF_LAST(&route->path.weak_edges))))
        return;
    uint32_t step = hf_step_of(&q->reach, hf_node_with_id(graph, pair.key_id));
    if (step == HF_NONE)
        return;
    hf_path path = hf_path_to(&q->writer, &q->reach, step);
    hf_sink_write(&route->key_path, hf_sink_contents(&path.text));
    hf_path_clear(&path);
}

static void add_route(inquiry *q, const hf_reach *reach, uint32_t step, const uint32_t *nodes,
                      size_t count, uint64_t retained_bytes)
{
    hf_route route = {
        hf_path_to(&q->writer, reach, step), (int64_t)count, (int64_t)retained_bytes, {0}, {0}};
    hf_write_allocation_sites(&route.allocation, q->heap, nodes, count, MOST_ALLOCATION_SITES);
    trace_key(q, &route);
    HF_PUSH(&q->out.routes, route);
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
    for (uint32_t target = steps[step].node; steps[step].parent != HF_NONE;
         step = steps[step].parent) {
        uint32_t holder = steps[steps[step].parent].node;
        is_new |= hf_bits_claim(used->edges, steps[step].edge) && steps[step].node == target;
        hf_bits_add(used->nodes, target);
        if (reach->program->roles[holder] != HF_ROLE_STORE) {
            hf_references_add(&references, holder, target);
            target = holder;
        }
    }
    hf_references_finish(&references, reach->program, used->edges);
    return is_new;
}

/* Whether an unused reference leads into a path, which spares a search where none does. */
static bool has_other_way_in(const inquiry *q, const trail *used, const hf_bits *dead_ends)
{
    const hf_graph *graph = q->heap->graph;
    for (uint32_t edge = 0, node = 0; edge < graph->edge_count; edge++) {
        uint32_t target = hf_edge_target(graph, edge);
        if (!hf_bits_has(used->nodes, target))
            continue;
        while (graph->first_edge[node + 1] <= edge)
            node++;
        if (hf_edge_type_of(graph, edge) != HF_EDGE_WEAK && !hf_bits_has(used->edges, edge) &&
            !hf_bits_has(q->cuts.edges, edge) && !hf_bits_has(dead_ends, node) && target != node)
            return true;
    }
    return false;
}

/* The nodes that no path passes through. The caller frees the set. */
static hf_bits *find_dead_ends(const inquiry *q)
{
    hf_bits *dead_ends = hf_bits_new(q->reach.count);
    for (uint32_t i = 0; i < q->reach.count; i++) {
        hf_step step = q->reach.steps[i];
        if (hf_is_unreachable(&q->reach, step) ||
            (q->cuts.nodes && hf_bits_has(q->cuts.nodes, step.node)))
            hf_bits_add(dead_ends, step.node);
    }
    return dead_ends;
}

/* A WeakMap's key and its table hold the value together, so they are not two ways. */
static void block_pair_keys(inquiry *q)
{
    const hf_graph *graph = q->heap->graph;
    if (!q->cuts.edges)
        q->cuts.edges = hf_bits_new(graph->edge_count);
    for (uint32_t edge = 0; edge < graph->edge_count; edge++)
        if (hf_edge_type_of(graph, edge) == HF_EDGE_PAIR_KEY)
            hf_bits_add(q->cuts.edges, edge);
}

/*
 * Each further search takes the references of earlier paths only where there is no other way. If it
 * comes back with a known path, a longer one may hide behind that, so its last edge is closed.
 */
static void find_further_routes(inquiry *q, uint32_t node, uint32_t first_step)
{
    enum { MOST_ROUTES = 20, MOST_RETRIES = 4 };
    const hf_graph *graph = q->heap->graph;
    trail used = {hf_bits_new(graph->edge_count), hf_bits_new(graph->node_count)};
    hf_bits *dead_ends = find_dead_ends(q);
    block_pair_keys(q);
    hf_reach_options options = {q->cuts.nodes, q->cuts.edges, used.edges, true, node};
    (void)use_path(&used, &q->reach, first_step);
    for (int retries = 0; (q->out.more_may_exist = has_other_way_in(q, &used, dead_ends));) {
        if (q->out.routes.count == HF_MIN(q->options.limit, MOST_ROUTES) || retries == MOST_RETRIES)
            break;
        hf_reach other = hf_search(q->heap->program, options);
        uint32_t step = hf_step_of(&other, node);
        hf_step last = other.steps[step];
        bool is_new = use_path(&used, &other, step);
        if (is_new)
            add_route(q, &other, step, &node, 1, (uint64_t)q->out.retained_bytes);
        hf_free(other.steps);
        if (!is_new && (q->out.routes.count == 1 || last.parent == HF_NONE)) {
            q->out.more_may_exist = false;
            break;
        }
        if (!is_new) {
            hf_bits_add(q->cuts.edges, last.edge);
            retries++;
        }
    }
    hf_free(dead_ends);
    hf_free(used.edges);
    hf_free(used.nodes);
}

static void explain_one(inquiry *q, uint32_t node)
{
    uint64_t retained = hf_retained(q->heap->dominators, node);
    uint32_t step = hf_step_of(&q->reach, node);
    q->out.retained_bytes = (int64_t)retained;
    if (hf_is_unreachable(&q->reach, q->reach.steps[step])) {
        q->out.unheld_count = 1;
        return;
    }
    add_route(q, &q->reach, step, &node, 1, retained);
    find_further_routes(q, node, step);
}

typedef struct {
    hf_indexes nodes;
    hf_retained_sum retained;
    uint32_t example; /* a step */
} group;

typedef HF_ARRAY(group) groups;

static int by_size(const void *all, uint32_t i, uint32_t j)
{
    const group *a = (const group *)all + i;
    const group *b = (const group *)all + j;
    int order = HF_ORDER(b->retained.bytes, a->retained.bytes);
    return order ? order : HF_ORDER(b->nodes.count, a->nodes.count);
}

/* A link's own frame is marked as recursive, or for alternating links the one above it. */
static bool is_in_chain(const hf_profile *tree, uint32_t frame)
{
    return tree->notes[frame].recursive || tree->notes[tree->parent[frame]].recursive;
}

/* Objects are held alike if the owner tree has them in one frame. */
static groups group_by_frame(inquiry *q, const hf_owners *owners, const hf_indexes *nodes)
{
    const hf_dominators *tree = q->heap->dominators;
    hf_bits *wanted = hf_bits_new(tree->count);
    uint32_t *group_of = hf_new_indexes(owners->profile->node_count);
    for (size_t i = 0; i < nodes->count; i++)
        hf_bits_add(wanted, nodes->items[i]);
    groups found = {0};
    for (uint32_t i = 0; i < q->reach.count; i++) {
        hf_step step = q->reach.steps[i];
        uint32_t frame = hf_bits_has(wanted, step.node) ? owners->frame_of[step.node] : HF_NONE;
        if (frame == HF_NONE)
            continue;
        if (hf_is_unreachable(&q->reach, step)) {
            q->out.unheld_count++;
            continue;
        }
        if (group_of[frame] == HF_NONE) {
            group_of[frame] = (uint32_t)found.count;
            HF_PUSH(&found, (group){.example = i});
        }
        if (found.items &&
            is_in_chain(owners->profile, frame)) /* the farthest shows the whole chain */
            found.items[group_of[frame]].example = i;
    }
    hf_retained_sum all = {0};
    for (uint32_t rank = 0; rank < tree->count; rank++) {
        uint32_t node = tree->node_at[rank];
        if (!hf_bits_has(wanted, node))
            continue;
        hf_retained_add(&all, tree, rank);
        uint32_t index = group_of[owners->frame_of[node]];
        if (found.items && index != HF_NONE) {
            HF_PUSH(&found.items[index].nodes, node);
            hf_retained_add(&found.items[index].retained, tree, rank);
        }
    }
    q->out.retained_bytes = (int64_t)all.bytes;
    hf_free(group_of);
    hf_free(wanted);
    return found;
}

static void explain_many(inquiry *q, const hf_indexes *nodes)
{
    hf_owners avoiding = q->options.avoid ? hf_owners_new(&q->reach, false) : (hf_owners){0};
    groups found = group_by_frame(q, q->options.avoid ? &avoiding : &q->heap->owners, nodes);
    uint32_t *order = hf_sorted_range(found.count, by_size, found.items);
    for (size_t i = 0; i < found.count; i++) {
        group g = found.items[order[i]];
        if (i < q->options.limit)
            add_route(q, &q->reach, g.example, g.nodes.items, g.nodes.count, g.retained.bytes);
        hf_free(g.nodes.items);
    }
    q->out.omitted_count = found.count - q->out.routes.count;
    hf_free(order);
    hf_free(found.items);
    hf_owners_clear(&avoiding);
}

hf_why hf_ask_why(const hf_heap *heap, const hf_indexes *nodes, hf_why_options options)
{
    inquiry q = {.heap = heap, .options = options, .reach = heap->reach};
    q.writer =
        (hf_path_writer){.heap = heap, .internals = options.internals, .exact = nodes->count == 1};
    if (options.avoid)
        q.reach = hf_search_avoiding(&q.cuts, heap, options.avoid);
    if (nodes->count == 1)
        explain_one(&q, nodes->items[0]);
    else
        explain_many(&q, nodes);
    if (options.avoid)
        hf_free(q.reach.steps);
    hf_free(q.cuts.nodes);
    hf_free(q.cuts.edges);
    hf_path_writer_clear(&q.writer);
    return q.out;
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
