/* Three breadth-first searches, from three kinds of start, each give a probe one route. */
#include "heapsnap/tracing/routes.h"

#include "heapsnap/owners/bundles.h"

/* Each leg is a call into the program, and a long route is likely to have changed by then. */
enum { LONGEST_ROUTE = 48, MOST_NAMES = 3 };

/* The debugger can only list all of a WeakMap's entries, each of which has three edges. */
enum { MOST_WEAK_EDGES = 3000 };

typedef enum { FROM_GLOBAL, FROM_APP_VARIABLES, FROM_PACKAGE_VARIABLES, START_COUNT } start_type;

typedef struct {
    const hf_heap *heap;
    const hf_graph *graph;
    const hf_program *program;
    uint8_t *ages;
    hf_bits *goals;
    hf_bits *seen;
    /* A start has no parent, and its edge is an anchor's number or none. */
    HF_ARRAY(hf_step) steps, newcomers;
    bool takes_newcomers;
} search;

const char *hf_leg_code(hf_leg_type type)
{
    static const char *const codes[] = {"global",   "pause", "property",  "internal",
                                        "variable", "entry", "weak-value"};
    return codes[type];
}

static bool is_object(const hf_graph *graph, uint32_t node)
{
    uint16_t type = graph->type[node];
    return type == HF_NODE_OBJECT || type == HF_NODE_CLOSURE || type == HF_NODE_REGEXP;
}

static bool is_scope(const search *s, uint32_t node)
{
    return s->program->roles[node] == HF_ROLE_SCOPE;
}

/* A minifier's name for the variable, where a source map has restored the original. */
static hf_text running_name(const hf_graph *graph, uint32_t holder, uint32_t edge)
{
    if (hf_edge_type_of(graph, edge) != HF_EDGE_VARIABLE)
        return hf_edge_text(graph, edge);
    uint32_t name = graph->edge_name[edge];
    uint32_t generated =
        hf_map_index(&graph->generated_names, hf_pair(hf_scope_key(graph, holder), name));
    return hf_graph_string(graph, generated == HF_NONE ? name : generated);
}

/* The id of the script that ran a function or an object's constructor, or 0. */
static uint32_t script_of(const hf_graph *graph, uint32_t node)
{
    uint32_t location = node == HF_NONE ? HF_NONE : graph->location[node];
    if (location == HF_NONE)
        return 0;
    bool is_moved = location < graph->generated_locations.count;
    hf_location place =
        is_moved ? graph->generated_locations.items[location] : graph->locations.items[location];
    uint32_t id = graph->scripts.items[place.script].id;
    return id & HF_ORIGINAL_SCRIPT ? 0 : id;
}

/* Which edges a debugger can follow */

/* The debugger's name for what V8's snapshot calls an internal edge, or NULL. */
static const char *internal_name(const hf_graph *graph, uint32_t edge)
{
    hf_word word = hf_edge_word(graph, edge);
    if (word == HF_WORD_BOUND_FUNCTION)
        return "[[TargetFunction]]";
    if (word == HF_WORD_BOUND_THIS)
        return "[[BoundThis]]";
    return hf_text_is(hf_edge_text(graph, edge), "target") ? "[[Target]]" : NULL;
}

/* JavaScript cannot see the symbols that Node and V8 make private. */
static bool is_visible_property(hf_text name)
{
    return name.length && !hf_text_is(name, "<symbol>") && !hf_text_starts(name, "<symbol node:") &&
           !hf_text_ends(name, "_symbol>");
}

/* The debugger lists neither `this` nor the engine's own variables, such as `.brand`. */
static bool is_visible_variable(hf_text name)
{
    return name.length && !hf_text_is(name, "this") && name.data[0] != '.' && name.data[0] != '#';
}

/* A scope, a table or a cell is passed through, and is no leg of its own. */
static bool can_follow(const search *s, uint32_t from, uint32_t edge)
{
    const hf_graph *graph = s->graph;
    uint32_t to = hf_edge_to(graph, edge);
    hf_word word = hf_edge_word(graph, edge);
    hf_edge_type type = hf_edge_type_of(graph, edge);
    if (is_scope(s, from))
        return type == HF_EDGE_VARIABLE
                   ? is_visible_variable(hf_edge_text(graph, edge)) &&
                         (is_object(graph, to) || hf_node_word(graph, to) == HF_WORD_CELL)
                   : word == HF_WORD_PREVIOUS && is_scope(s, to);
    if (type == HF_EDGE_INTERNAL && is_scope(s, to))
        return word == HF_WORD_CONTEXT && graph->type[from] == HF_NODE_CLOSURE;
    if (type == HF_EDGE_INTERNAL && word == HF_WORD_TABLE)
        return true;
    if (!is_object(graph, to) || s->program->roles[to] != HF_ROLE_VALUE)
        return false;
    if (type == HF_EDGE_PAIR_TABLE)
        return graph->first_edge[from + 1] - graph->first_edge[from] <= MOST_WEAK_EDGES;
    if (type == HF_EDGE_INTERNAL)
        return !is_object(graph, from) || internal_name(graph, edge);
    return type == HF_EDGE_ELEMENT ||
           (type == HF_EDGE_PROPERTY && is_visible_property(hf_edge_text(graph, edge)));
}

/* The search */

static void visit(search *s, hf_step step)
{
    bool is_lasting = s->ages[step.node] == HF_AGE_OLD || hf_bits_has(s->goals, step.node) ||
                      s->program->roles[step.node] == HF_ROLE_STORE;
    if (!hf_bits_claim(s->seen, step.node))
        return;
    if (is_lasting || s->takes_newcomers)
        HF_PUSH(&s->steps, step);
    else
        HF_PUSH(&s->newcomers, step);
}

/*
 * A pause shows whichever instance of a scope is running, so a route can start only at a scope that
 * has one instance.
 */
static void start_at_scopes(search *s, hf_frame_kind kind)
{
    const hf_scopes *scopes = &s->program->scopes;
    for (uint32_t node = 0; node < s->graph->node_count; node++) {
        if (!is_scope(s, node) || !script_of(s->graph, scopes->closure[node]) ||
            !hf_scope_is_single(scopes, s->graph, node))
            continue;
        hf_text path = hf_location_path(s->graph, s->graph->location[scopes->closure[node]]);
        if (hf_kind_of_script(path) == kind)
            visit(s, (hf_step){node, HF_NONE, HF_NONE});
    }
}

static void start_at_anchors(search *s, hf_anchor_type type)
{
    for (uint32_t i = 0; i < s->program->anchors.count; i++) {
        hf_anchor anchor = s->program->anchors.items[i];
        if (anchor.type == type && (type != HF_ANCHOR_GLOBAL || is_object(s->graph, anchor.node)))
            visit(s, (hf_step){anchor.node, HF_NONE, i});
    }
}

static void expand(search *s, uint32_t first)
{
    for (uint32_t i = first; i < s->steps.count; i++) {
        uint32_t from = s->steps.items[i].node;
        HF_FOR_EDGES (edge, s->graph, from)
            if (can_follow(s, from, edge))
                visit(s, (hf_step){hf_edge_to(s->graph, edge), i, edge});
    }
}

static void run_search(search *s, start_type start)
{
    s->steps.count = s->newcomers.count = 0;
    s->takes_newcomers = false;
    s->seen = hf_bits_new(s->graph->node_count);
    if (start == FROM_GLOBAL)
        start_at_anchors(s, HF_ANCHOR_GLOBAL);
    else
        start_at_scopes(s, start == FROM_APP_VARIABLES ? HF_KIND_APP_CODE : HF_KIND_PACKAGE_CODE);
    if (start == FROM_PACKAGE_VARIABLES)
        start_at_anchors(s, HF_ANCHOR_EXPORT);
    expand(s, 0);
    /* An object that came lately may have left before the route is followed, so those come last. */
    uint32_t lasting_count = (uint32_t)s->steps.count;
    for (size_t i = 0; i < s->newcomers.count; i++)
        HF_PUSH(&s->steps, s->newcomers.items[i]);
    s->takes_newcomers = true;
    expand(s, lasting_count);
    hf_free(s->seen);
}

/* From steps to legs */

static uint32_t entry_number(const search *s, uint32_t table, uint32_t entry_edge)
{
    uint32_t number = 0;
    for (uint32_t edge = s->graph->first_edge[table]; edge < entry_edge; edge++)
        number += can_follow(s, table, edge);
    return number;
}

/* Says whether the step is a leg. */
static bool leg_of(hf_leg *out, const search *s, hf_step step)
{
    const hf_graph *graph = s->graph;
    if (step.parent == HF_NONE && step.edge != HF_NONE) {
        hf_anchor anchor = s->program->anchors.items[step.edge];
        *out = anchor.type == HF_ANCHOR_GLOBAL
                   ? (hf_leg){.type = HF_LEG_GLOBAL}
                   : (hf_leg){.type = HF_LEG_PAUSE, .name = hf_graph_string(graph, anchor.name)};
        return true;
    }
    if (step.parent == HF_NONE)
        return false;
    hf_step before = s->steps.items[step.parent];
    hf_text name = running_name(graph, before.node, step.edge);
    hf_edge_type type = hf_edge_type_of(graph, step.edge);
    if (type == HF_EDGE_VARIABLE)
        *out = (hf_leg){.type = HF_LEG_VARIABLE, .name = name};
    else if (type == HF_EDGE_ELEMENT)
        *out = (hf_leg){.type = HF_LEG_PROPERTY, .number = graph->edge_name[step.edge]};
    else if (type == HF_EDGE_PROPERTY)
        *out =
            (hf_leg){.type = name.data[0] == '#' ? HF_LEG_INTERNAL : HF_LEG_PROPERTY, .name = name};
    else if (type == HF_EDGE_PAIR_TABLE)
        *out =
            (hf_leg){.type = HF_LEG_WEAK_VALUE, .number = entry_number(s, before.node, step.edge)};
    else if (before.parent != HF_NONE && hf_edge_word(graph, before.edge) == HF_WORD_TABLE &&
             !is_object(graph, before.node))
        *out = (hf_leg){.type = HF_LEG_ENTRY, .number = entry_number(s, before.node, step.edge)};
    else if (internal_name(graph, step.edge))
        *out =
            (hf_leg){.type = HF_LEG_INTERNAL, .name = hf_text_of(internal_name(graph, step.edge))};
    else
        return false;
    return true;
}

static void add_route(hf_directions *out, const search *s, uint32_t last_step)
{
    hf_leg legs[LONGEST_ROUTE];
    size_t count = 0;
    hf_step step = s->steps.items[last_step];
    for (;; step = s->steps.items[step.parent]) {
        if (count == LONGEST_ROUTE)
            return;
        count += leg_of(&legs[count], s, step);
        if (step.parent == HF_NONE)
            break;
    }
    if (is_scope(s, step.node)) {
        legs[count - 1].type = HF_LEG_PAUSE;
        legs[count - 1].number = script_of(s->graph, s->program->scopes.closure[step.node]);
    }
    while (count > 0)
        HF_PUSH(&out->legs, legs[--count]);
}

static uint32_t step_of(const hf_step *steps, size_t count, uint32_t node)
{
    for (uint32_t i = 0; i < count; i++)
        if (steps[i].node == node)
            return i;
    return HF_NONE;
}

/* Names */

/* The code is likely to call `<symbol kQueue>` by its description. */
static void add_name(hf_directions *out, hf_text name)
{
    if (hf_text_starts(name, "<symbol ") && hf_text_ends(name, ">"))
        name = hf_text_drop(hf_text_take(name, name.length - 1), strlen("<symbol "));
    if (name.length && !hf_text_is(name, "this"))
        HF_PUSH(&out->names, name);
}

static void add_names(hf_directions *out, const search *s, uint32_t node)
{
    const hf_reach *reach = &s->heap->reach;
    uint32_t at = step_of(reach->steps, reach->count, node);
    for (; at != HF_NONE && out->names.count < MOST_NAMES; at = reach->steps[at].parent) {
        hf_step step = reach->steps[at];
        if (step.parent == HF_NONE && hf_step_anchor(reach, step).type == HF_ANCHOR_EXPORT)
            add_name(out, hf_graph_string(s->graph, hf_step_anchor(reach, step).name));
        if (step.parent == HF_NONE || step.edge == HF_NONE)
            continue;
        hf_edge_type type = hf_edge_type_of(s->graph, step.edge);
        if (type == HF_EDGE_VARIABLE || type == HF_EDGE_PROPERTY)
            add_name(out, running_name(s->graph, reach->steps[step.parent].node, step.edge));
    }
}

/* The node that a probe's routes end at, or HF_NONE. A class outlasts any of its instances. */
static uint32_t goal_of(const hf_graph *graph, hf_probe probe)
{
    if (probe.type == HF_PROBE_CONSTRUCTOR)
        return hf_follow(graph, probe.holder, HF_EDGE_PROPERTY, HF_WORD_PROTO);
    return probe.type == HF_PROBE_VARIABLE ? HF_NONE : probe.holder;
}

hf_directions *hf_find_directions(const hf_traced_series *series, const hf_probes *plan)
{
    const hf_heap *heap = series->newest;
    search s = {heap, heap->graph, heap->program, hf_find_ages(series),
                .goals = hf_bits_new(heap->graph->node_count)};
    hf_directions *all = HF_NEW_ZEROED(hf_directions, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        hf_probe probe = plan->items[i];
        uint32_t goal = goal_of(s.graph, probe);
        if (goal != HF_NONE) {
            hf_bits_add(s.goals, goal);
            add_names(&all[i], &s, goal);
            all[i].script = script_of(s.graph, probe.holder);
        } else if (probe.type == HF_PROBE_VARIABLE) {
            uint32_t user =
                is_scope(&s, probe.holder) ? s.program->scopes.closure[probe.holder] : probe.holder;
            all[i].script = script_of(s.graph, user);
            HF_PUSH(&all[i].names, running_name(s.graph, probe.holder, probe.edge));
        }
    }
    for (start_type start = 0; start < START_COUNT; start++) {
        run_search(&s, start);
        for (size_t i = 0; i < plan->count; i++) {
            uint32_t step = step_of(s.steps.items, s.steps.count, goal_of(s.graph, plan->items[i]));
            if (step != HF_NONE)
                add_route(&all[i], &s, step);
        }
    }
    hf_free(s.ages);
    hf_free(s.goals);
    hf_free(s.steps.items);
    hf_free(s.newcomers.items);
    return all;
}

void hf_directions_free(hf_directions *all, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        hf_free(all[i].legs.items);
        hf_free(all[i].names.items);
    }
    hf_free(all);
}

uint64_t hf_witness_id(const hf_program *program)
{
    for (size_t i = 0; i < program->anchors.count; i++) {
        hf_anchor anchor = program->anchors.items[i];
        uint32_t node =
            anchor.type == HF_ANCHOR_GLOBAL
                ? hf_follow(program->graph, anchor.node, HF_EDGE_PROPERTY, HF_WORD_OBJECT)
                : HF_NONE;
        if (node != HF_NONE)
            return hf_node_id(program->graph, node);
    }
    return 0;
}
