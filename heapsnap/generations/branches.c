#include "heapsnap/generations/branches.h"

#include "heapsnap/compare/identity.h"

typedef struct {
    const hf_program *program;
    const hf_graph *graph;
    const hf_step *steps;
    const hf_family *family;
    const hf_indexes *entrances;
    hf_ages ages;
    uint32_t *below; /* per step: how many entrances its paths lead to, itself included */
} tree;

static uint32_t node_above(const tree *t, uint32_t step)
{
    return t->steps[t->steps[step].parent].node;
}

/* The same for a reference and its counterparts in the other generations. */
static uint64_t label_of(const hf_program *program, uint32_t from, uint32_t edge)
{
    const hf_graph *graph = program->graph;
    uint64_t slot = hf_pair(hf_edge_type_of(graph, edge),
                            hf_edge_has_index(graph, edge) ? 0 : graph->edge_name[edge]);
    return hf_mix(hf_mix(hf_kind_of_node(program, from)) + slot) >> 1;
}

static uint64_t label_at(const tree *t, uint32_t step)
{
    return label_of(t->program, node_above(t, step), t->steps[step].edge);
}

/* The top of the stretch of path that leads to the same entrances as this step does. */
static uint32_t top_of_branch(const tree *t, uint32_t step)
{
    while (t->steps[step].parent != HF_NONE && t->below[t->steps[step].parent] == t->below[step])
        step = t->steps[step].parent;
    return step;
}

/* The step of the object that this one is, or is a backing store of. */
static uint32_t outside_stores(const tree *t, uint32_t step)
{
    while (t->program->roles[t->steps[step].node] == HF_ROLE_STORE &&
           t->graph->type[t->steps[step].node] != HF_NODE_NATIVE)
        step = t->steps[step].parent;
    return step;
}

static hf_origin origin_of(const tree *t, uint32_t node)
{
    uint32_t location = t->graph->location[node];
    return location == HF_NONE
               ? HF_ORIGIN_UNKNOWN
               : hf_origin_of_path(t->program, hf_location_path(t->graph, location));
}

/* The function nearest to `top` on the way down to `step` that a user can look up, or HF_NONE. */
static uint32_t first_function(const tree *t, uint32_t top, uint32_t step)
{
    uint32_t function = HF_NONE;
    for (; step != HF_NONE && step >= top; step = t->steps[step].parent) {
        uint32_t node = t->steps[step].node;
        hf_origin origin = origin_of(t, node);
        if (t->graph->type[node] == HF_NODE_CLOSURE &&
            (origin == HF_ORIGIN_APP || origin == HF_ORIGIN_PACKAGE))
            function = node;
    }
    return function;
}

static hf_hold hold_at(const tree *t, hf_hold_type type, uint32_t step, uint32_t entrance)
{
    hf_step at = t->steps[step];
    return (hf_hold){type,
                     node_above(t, step),
                     at.edge,
                     at.node,
                     first_function(t, step, entrance),
                     0,
                     HF_NONE,
                     HF_NONE};
}

/* The fork with the most branches that start alike. */
static hf_hold widest_fork(const tree *t)
{
    hf_hold widest = {0};
    hf_map widths = {0};
    hf_map seen = {0};
    for (size_t i = 0; i < t->entrances->count; i++) {
        uint32_t top = top_of_branch(t, t->entrances->items[i]);
        if (t->steps[top].parent == HF_NONE || hf_map_add(&seen, top, 1) > 1)
            continue;
        uint32_t container = t->steps[outside_stores(t, t->steps[top].parent)].node;
        uint64_t key = hf_mix(hf_kind_of_node(t->program, t->steps[top].node)) + container;
        uint32_t width = (uint32_t)hf_map_add(&widths, key >> 1, 1);
        if (width < widest.kept)
            continue;
        bool is_root = t->program->roles[container] == HF_ROLE_ROOT;
        widest = hold_at(t, HF_HOLD_CONTAINER, top, t->entrances->items[i]);
        widest.from = is_root ? widest.from : container;
        widest.kept = width;
    }
    hf_map_clear(&widths);
    hf_map_clear(&seen);
    return widest;
}

/* The step by which the entrance's own branch last leaves an object of Node's, or HF_NONE. */
static uint32_t way_out_of_runtime(const tree *t, uint32_t entrance)
{
    uint32_t top = top_of_branch(t, entrance);
    for (uint32_t step = entrance; step && step >= top; step = t->steps[step].parent) {
        uint32_t holder = node_above(t, step);
        if (t->graph->type[holder] == HF_NODE_OBJECT && origin_of(t, holder) == HF_ORIGIN_NODE &&
            hf_edge_type_of(t->graph, t->steps[step].edge) == HF_EDGE_PROPERTY &&
            t->family->generation_of[holder] == HF_NONE)
            return step;
    }
    return HF_NONE;
}

/*
 * Finds the commonest reference from one of Node's objects towards a generation. If each generation
 * has left a timer, that timer's callback is to blame, and not Node's list of timers.
 */
static hf_hold commonest_in_runtime(const tree *t)
{
    hf_hold commonest = {0};
    hf_map counts = {0};
    hf_map seen = {0};
    for (size_t i = 0; i < t->entrances->count; i++) {
        uint32_t step = way_out_of_runtime(t, t->entrances->items[i]);
        if (step == HF_NONE || hf_map_add(&seen, step, 1) > 1)
            continue;
        uint32_t count = (uint32_t)hf_map_add(&counts, label_at(t, step), 1);
        if (count < commonest.kept)
            continue;
        commonest = hold_at(t, HF_HOLD_RUNTIME, step, t->entrances->items[i]);
        commonest.kept = count;
    }
    hf_map_clear(&counts);
    hf_map_clear(&seen);
    return commonest;
}

/* The path that passes the most forks, from the root down. */
static hf_indexes longest_ladder(const tree *t, uint32_t step_count)
{
    uint32_t *rungs = HF_NEW_ZEROED(uint32_t, step_count);
    uint32_t end = 0;
    for (uint32_t step = 1; step < step_count; step++) {
        uint32_t parent = t->steps[step].parent;
        if (!t->below[step])
            continue;
        rungs[step] = rungs[parent] + (t->below[step] < t->below[parent]);
        end = rungs[step] >= rungs[end] ? step : end;
    }
    hf_free(rungs);
    hf_indexes path = {0};
    for (; end; end = t->steps[end].parent)
        HF_PUSH(&path, end);
    for (size_t i = 0; i < path.count / 2; i++) {
        uint32_t step = path.items[i];
        path.items[i] = path.items[path.count - 1 - i];
        path.items[path.count - 1 - i] = step;
    }
    return path;
}

/* In which interval the object was made, or HF_NONE. A store may be newer than its object. */
static uint32_t interval_of(const tree *t, uint32_t node)
{
    uint64_t id = hf_node_id(t->graph, node);
    if (!t->ages.count || !hf_id_is_lasting(id) || t->program->roles[node] == HF_ROLE_STORE)
        return HF_NONE;
    uint32_t interval = 0;
    while (interval < t->ages.count && id > t->ages.last_ids[interval])
        interval++;
    return interval;
}

/* What is known of the references with one label along a ladder. */
typedef struct {
    uint32_t step;       /* the first of them */
    uint32_t repeats;    /* with a fork between each and the next */
    uint32_t below;      /* of the latest */
    uint32_t into_realm; /* how many lead from one realm into another */
    uint32_t into_age;   /* how many lead to an object of another interval */
} link;

typedef HF_ARRAY(link) links;

/* Whether a known value differs from the last known one, which it then replaces. */
static bool changes(uint32_t *last, uint32_t value)
{
    bool differs = value != HF_NONE && *last != HF_NONE && value != *last;
    *last = value == HF_NONE ? *last : value;
    return differs;
}

/*
 * A step into another realm or interval is counted for the last variable or field before it, since
 * the user can clear only those.
 */
static links find_links(const tree *t, const hf_indexes *ladder)
{
    links found = {0};
    hf_map numbers = {0};
    uint32_t latest = HF_NONE;
    uint32_t realm = HF_NONE;
    uint32_t interval = HF_NONE;
    for (size_t i = 0; i < ladder->count; i++) {
        uint32_t step = ladder->items[i];
        if (hf_is_variable_or_field(t->graph, t->steps[step].edge)) {
            uint64_t *number = hf_map_slot(&numbers, label_at(t, step));
            if (*number >= found.count) { /* it is absent */
                *number = found.count;
                HF_PUSH(&found, (link){.step = step});
            }
            latest = (uint32_t)*number;
            found.items[latest].repeats += found.items[latest].below != t->below[step];
            found.items[latest].below = t->below[step];
        }
        if (latest == HF_NONE)
            continue;
        uint32_t node = t->steps[step].node;
        found.items[latest].into_realm +=
            t->family->has_realms && changes(&realm, t->family->generation_of[node]);
        found.items[latest].into_age += changes(&interval, interval_of(t, node));
    }
    hf_map_clear(&numbers);
    return found;
}

/*
 * Every reference between one rung and the next repeats. The one at fault is that which leaves its
 * own generation; failing any sign of that, a variable is the likeliest to have been overlooked.
 */
static bool is_better_link(const tree *t, link a, link b)
{
    if (a.into_realm != b.into_realm)
        return a.into_realm > b.into_realm;
    if (a.into_age != b.into_age)
        return a.into_age > b.into_age;
    if (a.repeats != b.repeats)
        return a.repeats > b.repeats;
    return hf_edge_type_of(t->graph, t->steps[b.step].edge) != HF_EDGE_VARIABLE;
}

static hf_hold busiest_link(const tree *t, uint32_t step_count)
{
    hf_indexes ladder = longest_ladder(t, step_count);
    links found = find_links(t, &ladder);
    link best = {0};
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].repeats > 1 &&
            (!best.repeats || is_better_link(t, found.items[i], best)))
            best = found.items[i];
    hf_hold hold = {0};
    if (best.repeats)
        hold = hold_at(t, HF_HOLD_LINK, best.step, best.step);
    hold.kept = best.repeats;
    hf_free(found.items);
    hf_free(ladder.items);
    return hold;
}

hf_indexes hf_find_entrances(const hf_reach *paths, const hf_family *family)
{
    hf_indexes entrances = {0};
    hf_bits *entered = hf_bits_new(family->count);
    for (uint32_t step = 0; step < paths->count; step++) {
        uint32_t generation = family->generation_of[paths->steps[step].node];
        if (generation != HF_NONE && hf_bits_claim(entered, generation))
            HF_PUSH(&entrances, step);
    }
    hf_free(entered);
    return entrances;
}

hf_hold hf_busiest_hold(const hf_reach *paths, const hf_family *family, const hf_indexes *entrances,
                        hf_ages ages)
{
    tree t = {paths->program,
              paths->program->graph,
              paths->steps,
              family,
              entrances,
              ages,
              HF_NEW_ZEROED(uint32_t, paths->count)};
    for (size_t i = 0; i < entrances->count; i++)
        t.below[entrances->items[i]] = 1;
    for (uint32_t step = paths->count; step-- > 1;)
        t.below[t.steps[step].parent] += t.below[step];
    hf_hold fork = widest_fork(&t);
    hf_hold ladder = busiest_link(&t, paths->count);
    hf_hold runtime = commonest_in_runtime(&t);
    hf_free(t.below);
    /* In a tie, a container of the program's wins: its array with a Socket for each generation is
     * to blame, but Node's own list of those sockets is not. */
    bool is_programs = fork.kept && t.program->roles[fork.from] != HF_ROLE_ROOT;
    hf_hold busiest = runtime.kept + !is_programs > fork.kept ? runtime : fork;
    return ladder.kept > busiest.kept ? ladder : busiest;
}

/* V8 lists an element or a property twice: as the object's own, and in its backing store. */
static void list_entries(hf_indexes *out, const hf_program *program, uint32_t container,
                         uint64_t kind)
{
    const hf_graph *graph = program->graph;
    HF_FOR_EDGES (edge, graph, container) {
        uint32_t node = hf_edge_to(graph, edge);
        if (hf_kind_of_node(program, node) == kind)
            HF_PUSH(out, edge);
        else if (program->roles[node] == HF_ROLE_STORE && program->roles[container] != HF_ROLE_ROOT)
            HF_FOR_EDGES (inner, graph, node)
                if (hf_kind_of_node(program, hf_edge_to(graph, inner)) == kind)
                    HF_PUSH(out, inner);
    }
}

static void list_references(hf_indexes *out, const hf_program *program, uint32_t from, uint32_t to)
{
    const hf_graph *graph = program->graph;
    HF_FOR_EDGES (edge, graph, from) {
        uint32_t node = hf_edge_to(graph, edge);
        if (node == to)
            HF_PUSH(out, edge);
        else if (program->roles[node] == HF_ROLE_STORE)
            HF_FOR_EDGES (inner, graph, node)
                if (hf_edge_to(graph, inner) == to)
                    HF_PUSH(out, inner);
    }
}

void hf_list_hold_edges(hf_indexes *out, const hf_program *program, hf_hold hold)
{
    const hf_graph *graph = program->graph;
    if (hold.type == HF_HOLD_CONTAINER) {
        list_entries(out, program, hold.from, hf_kind_of_node(program, hold.to));
        return;
    }
    uint64_t label = label_of(program, hold.from, hold.edge);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (hf_kind_of_node(program, node) != hf_kind_of_node(program, hold.from))
            continue;
        HF_FOR_EDGES (edge, graph, node)
            if (label_of(program, node, edge) == label)
                list_references(out, program, node, hf_edge_to(graph, edge));
    }
}
