/*
 * A breadth-first search in tiers. An edge of a later tier waits until the earlier ones lead
 * nowhere new, so an object belongs to the engine only if the program does not hold it.
 */
#include "heapsnap/owners/reach.h"

#include "base/sort.h"

typedef enum {
    TIER_PROGRAM,
    TIER_BYPASS,   /* into a tree, other than from the parent or by a variable */
    TIER_INDIRECT, /* prototypes, WeakMap values, and what the browser keeps for the program */
    TIER_HANDLES,  /* objects that the call stack or native code holds */
    TIER_PASSING,  /* to a socket, from what has it only for the moment */
    TIER_ENGINE,
    TIER_ROOTS,
    TIER_LAST_RESORT,
    TIER_COUNT,
} tier;

typedef struct {
    HF_ARRAY(hf_step) steps;
    hf_bits *targets; /* only the first edge to each is kept */
} waiting_list;

typedef struct {
    const hf_graph *graph;
    const uint8_t *roles;
    hf_reach_options options;
    hf_reach out;
    hf_bits *claimed;
    uint32_t expanded; /* the steps before this one are done */
    hf_indexes inner;  /* steps that are no hop, and so are expanded at once */
    hf_indexes named, unnamed;
    waiting_list waiting[TIER_COUNT];
    tier last_tier; /* the latest that has been admitted so far */
} search;

static bool is_no_hop(hf_role role)
{
    return role == HF_ROLE_STORE || role == HF_ROLE_SCOPE || role == HF_ROLE_ROOT;
}

static bool claim(search *s, hf_step step)
{
    if (!hf_bits_claim(s->claimed, step.node))
        return false;
    s->out.steps[s->out.count++] = step;
    return true;
}

static void claim_edge(search *s, uint32_t parent, uint32_t edge)
{
    uint32_t node = hf_edge_to(s->graph, edge);
    if (claim(s, (hf_step){node, parent, edge}) && is_no_hop(s->roles[node]))
        HF_PUSH(&s->inner, s->out.count - 1);
}

static tier tier_from_root(const search *s, uint32_t referent)
{
    hf_role role = s->roles[referent];
    if (role == HF_ROLE_ROOT)
        return TIER_PROGRAM;
    bool is_data = s->graph->type[referent] == HF_NODE_OBJECT ||
                   s->graph->type[referent] == HF_NODE_CLOSURE ||
                   (s->graph->type[referent] == HF_NODE_NATIVE && role != HF_ROLE_STORE);
    return is_data && !hf_role_is_engine(role) ? TIER_HANDLES : TIER_ROOTS;
}

static tier tier_of(const search *s, hf_role from, uint32_t edge, uint32_t referent)
{
    hf_role to = s->roles[referent];
    hf_edge_type type = hf_edge_type_of(s->graph, edge);
    if (s->options.last_resort_edges && hf_bits_has(s->options.last_resort_edges, edge))
        return TIER_LAST_RESORT;
    if (from == HF_ROLE_ROOT)
        return tier_from_root(s, referent);
    if (type == HF_EDGE_PAIR_KEY || to == HF_ROLE_ROOT)
        return TIER_ROOTS;
    if (hf_role_is_engine(from) || hf_role_is_engine(to))
        return TIER_ENGINE;
    if (type == HF_EDGE_PAIR_TABLE || to == HF_ROLE_BROWSER ||
        (type == HF_EDGE_PROPERTY && hf_edge_word(s->graph, edge) == HF_WORD_PROTO))
        return TIER_INDIRECT;
    if (from != HF_ROLE_SCOPE && hf_bypasses_parent(&s->out.program->kin, edge, referent))
        return TIER_BYPASS;
    return TIER_PROGRAM;
}

/*
 * A connection has a timer while it is idle, and a parser or a stack frame while it is in use. If
 * those owned it, it would be somewhere else in each snapshot of a server. Its handle never
 * changes.
 */
static bool is_passing_hold(const search *s, uint32_t step, uint32_t edge)
{
    enum { MOST_STEPS = 32 };
    const hf_bits *sockets = s->out.program->sockets;
    if (!sockets || !hf_bits_has(sockets, hf_edge_to(s->graph, edge)))
        return false;
    if (s->last_tier >= TIER_HANDLES)
        return !hf_text_is(hf_edge_text(s->graph, edge), "<symbol owner_symbol>");
    for (int i = 0; i < MOST_STEPS && step != HF_NONE; i++, step = s->out.steps[step].parent)
        if (hf_node_word(s->graph, s->out.steps[step].node) == HF_WORD_TIMEOUT)
            return true;
    return false;
}

static bool is_usable(const search *s, uint32_t edge)
{
    return hf_edge_type_of(s->graph, edge) != HF_EDGE_WEAK &&
           !(s->options.blocked_edges && hf_bits_has(s->options.blocked_edges, edge));
}

static bool is_passable(const search *s, uint32_t node)
{
    return !(s->options.blocked_nodes && hf_bits_has(s->options.blocked_nodes, node));
}

static int by_name(const void *graph, uint32_t a, uint32_t b)
{
    return hf_text_compare(hf_edge_text(graph, a), hf_edge_text(graph, b));
}

/* A hash table's order changes from run to run. A very large one's keys are not shown anyway. */
static void settle_order(search *s, uint32_t node)
{
    enum { MOST_SORTED = 4096 };
    uint32_t edge_count = s->graph->first_edge[node + 1] - s->graph->first_edge[node];
    bool lacks_store =
        s->unnamed.count == 0 && !s->options.has_goal; /* a search for a goal may skip it */
    if (s->named.count < 2 || edge_count > MOST_SORTED || lacks_store)
        return;
    uint32_t store = hf_field(s->graph, node, HF_WORD_PROPERTIES);
    if (store != HF_NONE && s->graph->type[store] == HF_NODE_STORAGE)
        hf_sort(s->named.items, s->named.count, by_name, s->graph);
}

static bool is_named(const hf_graph *graph, uint32_t edge)
{
    hf_edge_type type = hf_edge_type_of(graph, edge);
    return type == HF_EDGE_VARIABLE || type == HF_EDGE_ELEMENT || type == HF_EDGE_SHORTCUT ||
           (type == HF_EDGE_PROPERTY && hf_edge_word(graph, edge) != HF_WORD_SYMBOL_KEY);
}

static void expand_one(search *s, uint32_t step)
{
    const hf_graph *graph = s->graph;
    uint32_t node = s->out.steps[step].node;
    hf_role role = s->roles[node];
    if (!is_passable(s, node))
        return;
    s->named.count = s->unnamed.count = 0;
    HF_FOR_EDGES (edge, graph, node) {
        uint32_t referent = hf_edge_to(graph, edge);
        if (hf_bits_has(s->claimed, referent) || !is_usable(s, edge))
            continue;
        tier when = tier_of(s, role, edge, referent);
        if (when < TIER_PASSING && s->last_tier < TIER_PASSING && is_passing_hold(s, step, edge))
            when = TIER_PASSING;
        hf_indexes *now = is_named(graph, edge) ? &s->named : &s->unnamed;
        if (when == TIER_PROGRAM)
            HF_PUSH(now, edge);
        else if (hf_bits_claim(s->waiting[when].targets, referent))
            HF_PUSH(&s->waiting[when].steps, (hf_step){referent, step, edge});
    }
    settle_order(s, node);
    for (size_t i = 0; i < s->named.count; i++)
        claim_edge(s, step, s->named.items[i]);
    for (size_t i = 0; i < s->unnamed.count; i++)
        claim_edge(s, step, s->unnamed.items[i]);
}

static void expand_inner(search *s)
{
    for (size_t i = 0; i < s->inner.count; i++)
        expand_one(s, s->inner.items[i]);
    s->inner.count = 0;
}

static bool is_done(const search *s)
{
    return s->options.has_goal && hf_bits_has(s->claimed, s->options.goal);
}

static void flood(search *s)
{
    enum { AHEAD = 8 };
    const hf_step *steps = s->out.steps;
    for (; s->expanded < s->out.count && !is_done(s); s->expanded++) {
        if (s->expanded + 2 * AHEAD < s->out.count) {
            uint32_t first_edge = s->graph->first_edge[steps[s->expanded + AHEAD].node];
            __builtin_prefetch(&s->graph->first_edge[steps[s->expanded + 2 * AHEAD].node]);
            __builtin_prefetch(&s->graph->edge[first_edge]);
            __builtin_prefetch(&s->graph->edge_name[first_edge]);
        }
        hf_step step = steps[s->expanded];
        if (step.parent == HF_NONE || !is_no_hop(s->roles[step.node])) {
            expand_one(s, s->expanded);
            expand_inner(s);
        }
    }
}

/* Takes all the waiting edges of the first tier that has any. */
static bool admit_waiting(search *s)
{
    waiting_list *list = s->waiting;
    while (list < s->waiting + TIER_COUNT && list->steps.count == 0)
        list++;
    if (list == s->waiting + TIER_COUNT)
        return false;
    s->last_tier = HF_MAX(s->last_tier, (tier)(list - s->waiting));
    for (size_t i = 0; i < list->steps.count; i++)
        claim_edge(s, list->steps.items[i].parent, list->steps.items[i].edge);
    list->steps.count = 0;
    expand_inner(s);
    return true;
}

static bool is_open(const search *s, uint32_t step, uint32_t edge)
{
    uint32_t node = s->out.steps[step].node;
    return is_passable(s, node) && is_usable(s, edge) &&
           tier_of(s, s->roles[node], edge, hf_edge_to(s->graph, edge)) == TIER_PROGRAM;
}

/* The document holds what is attached to it, whichever variables point there too. */
static void claim_attached_dom(search *s, uint32_t document_step)
{
    const hf_program *program = s->out.program;
    uint32_t first = s->out.count;
    for (uint32_t step = document_step; step < s->out.count; step = HF_MAX(step + 1, first))
        HF_FOR_EDGES (edge, s->graph, s->out.steps[step].node) {
            uint32_t referent = hf_edge_to(s->graph, edge);
            if (s->roles[referent] == HF_ROLE_DOM && !hf_bits_has(program->detached, referent) &&
                is_open(s, step, edge))
                claim_edge(s, step, edge);
        }
}

static uint32_t exports_edge(const hf_graph *graph, uint32_t module)
{
    HF_FOR_EDGES (edge, graph, module)
        if (hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY &&
            hf_edge_word(graph, edge) == HF_WORD_EXPORTS)
            return edge;
    return HF_NONE;
}

static void note_exports(hf_map *exported, const hf_graph *graph, hf_anchor module)
{
    uint32_t edge = exports_edge(graph, module.node);
    if (edge == HF_NONE)
        return;
    hf_map_put(exported, hf_pair(module.file, hf_edge_to(graph, edge)), 1);
    hf_map_put(exported, hf_pair(HF_NONE, hf_edge_to(graph, edge)), 1);
    HF_FOR_EDGES (member, graph, hf_edge_to(graph, edge))
        if (hf_edge_type_of(graph, member) == HF_EDGE_PROPERTY)
            hf_map_put(exported, hf_pair(module.file, hf_edge_to(graph, member)), 1);
}

/* What a file exports is its own and not its importers': by its variable's name, if it has one. */
static void claim_exports(search *s, uint32_t anchor_count)
{
    hf_map exported = {0}; /* by file and object; the `exports` objects also by HF_NONE */
    uint32_t first_claimed = s->out.count;
    for (uint32_t step = 0; step < anchor_count; step++) {
        hf_anchor anchor = hf_step_anchor(&s->out, s->out.steps[step]);
        if (anchor.type == HF_ANCHOR_MODULE)
            note_exports(&exported, s->graph, anchor);
    }
    /* Backwards, so that the runtime and packages come before an app that exports theirs again. */
    for (hf_anchor_type type = HF_ANCHOR_SCOPE; type <= HF_ANCHOR_MODULE; type++) {
        for (uint32_t step = anchor_count; step-- > 0;) {
            hf_anchor anchor = hf_step_anchor(&s->out, s->out.steps[step]);
            if (anchor.type != type)
                continue;
            HF_FOR_EDGES (edge, s->graph, anchor.node)
                if (hf_map_has(&exported, hf_pair(anchor.file, hf_edge_to(s->graph, edge))) &&
                    is_named(s->graph, edge) && is_open(s, step, edge))
                    claim_edge(s, step, edge);
        }
    }
    for (uint32_t step = first_claimed, end = s->out.count; step < end; step++)
        if (hf_map_has(&exported, hf_pair(HF_NONE, s->out.steps[step].node)))
            expand_one(s, step);
    expand_inner(s);
    hf_map_clear(&exported);
}

static void claim_anchors(search *s)
{
    const hf_program *program = s->out.program;
    for (uint32_t i = 0; i < program->anchors.count; i++)
        claim(s, (hf_step){program->anchors.items[i].node, HF_NONE, i});
    uint32_t anchor_count = s->out.count;
    for (uint32_t step = 0; step < anchor_count; step++)
        if (hf_step_anchor(&s->out, s->out.steps[step]).type == HF_ANCHOR_DOCUMENT)
            claim_attached_dom(s, step);
    claim_exports(s, anchor_count);
}

hf_reach hf_search(const hf_program *program, hf_reach_options options)
{
    uint32_t count = program->graph->node_count;
    search s = {.graph = program->graph,
                .roles = program->roles,
                .options = options,
                .out = {program, HF_NEW(hf_step, count), 0},
                .claimed = hf_bits_new(count)};
    for (tier i = 0; i < TIER_COUNT; i++)
        s.waiting[i].targets = hf_bits_new(count);

    claim_anchors(&s);
    do
        flood(&s);
    while (!is_done(&s) && admit_waiting(&s));
    for (uint32_t node = 0; s.out.count < count && !is_done(&s); node++)
        claim(&s, (hf_step){node, HF_NONE, HF_NONE});

    for (tier i = 0; i < TIER_COUNT; i++) {
        hf_free(s.waiting[i].targets);
        hf_free(s.waiting[i].steps.items);
    }
    hf_free(s.inner.items);
    hf_free(s.named.items);
    hf_free(s.unnamed.items);
    hf_free(s.claimed);
    return s.out;
}

hf_reach hf_reach_by_dominators(const hf_program *program, const hf_dominators *dominators)
{
    const hf_graph *graph = program->graph;
    hf_reach reach = {program, HF_NEW(hf_step, graph->node_count), graph->node_count};
    for (uint32_t rank = 0; rank < reach.count; rank++)
        reach.steps[rank] = (hf_step){dominators->node_at[rank],
                                      rank ? dominators->parent[rank] : HF_NONE, HF_NONE};
    for (uint32_t node = 0; node < graph->node_count; node++) {
        HF_FOR_EDGES (edge, graph, node) {
            hf_step *step = &reach.steps[dominators->rank[hf_edge_to(graph, edge)]];
            if (step->parent == dominators->rank[node] &&
                hf_edge_type_of(graph, edge) != HF_EDGE_WEAK &&
                (step->edge == HF_NONE || (is_named(graph, edge) && !is_named(graph, step->edge))))
                step->edge = edge;
        }
    }
    return reach;
}
