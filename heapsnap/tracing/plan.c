/*
 * A leak is filled where something old is made to point at something new. So every old object with
 * references to a finding's new objects is a candidate, weighed by the new bytes that it leads to.
 */
#include "heapsnap/tracing/plan.h"

#include "base/sort.h"
#include "heapsnap/compare/lengths.h"
#include "heapsnap/leaks/cause.h"

/* Each probe slows the program down a little, so they are few. */
enum { MOST_FINDINGS = 3, PROBES_FOR_FIRST = 5, PROBES_FOR_OTHERS = 2 };

typedef struct {
    hf_probe probe;
    uint64_t weight;
} candidate;

typedef struct {
    const hf_traced_series *series;
    const hf_graph *graph;
    const hf_program *program;
    uint8_t *ages;
    uint32_t pile;         /* the finding's */
    uint32_t *parent;      /* per node: the one before it on its path, stores left out */
    hf_bits *inside;       /* the finding's nodes */
    hf_bits *links;        /* new objects that are chained to others of their class there */
    uint64_t *fresh_bytes; /* per node that is not old: of the finding's, in it and behind it */
    uint64_t total_bytes;
    HF_ARRAY(candidate) candidates;
} planner;

const char *hf_probe_code(hf_probe_type type)
{
    static const char *const codes[HF_PROBE_TYPE_COUNT] = {"container", "property", "variable",
                                                           "browser", "constructor"};
    return codes[type];
}

/*
 * A direct read can give a new object the id of one just like it, such as an earlier link of a
 * list.
 */
static bool may_be_newest(const planner *p, uint32_t node)
{
    return p->ages[node] == HF_AGE_NEWEST ||
           (p->graph->is_direct && p->ages[node] == HF_AGE_MIDDLE);
}

static bool is_store(const planner *p, uint32_t node)
{
    return p->program->roles[node] == HF_ROLE_STORE;
}

static uint32_t *find_parents(const planner *p)
{
    const hf_reach *reach = &p->series->newest->reach;
    uint32_t *parent = hf_new_indexes(p->graph->node_count);
    for (uint32_t i = 0; i < reach->count; i++) {
        hf_step step = reach->steps[i];
        if (step.parent == HF_NONE)
            continue;
        uint32_t before = reach->steps[step.parent].node;
        parent[step.node] = is_store(p, before) ? parent[before] : before;
    }
    return parent;
}

/* Its frame in the history. */
static uint32_t frame_of(const planner *p, uint32_t node)
{
    const hf_history *history = p->series->history;
    return history->node_of[history->count - 1][p->series->newest->owners.frame_of[node]];
}

static hf_bits *find_inside(const planner *p, uint32_t pile)
{
    const hf_history *history = p->series->history;
    hf_bits *frames = hf_bits_new(history->tree->node_count);
    hf_bits_add(frames, pile);
    for (uint32_t frame = pile + 1; frame < history->tree->node_count; frame++)
        if (hf_bits_has(frames, history->tree->parent[frame]))
            hf_bits_add(frames, frame);
    hf_bits *inside = hf_bits_new(p->graph->node_count);
    for (uint32_t node = 0; node < p->graph->node_count; node++)
        if (hf_bits_has(frames, frame_of(p, node)))
            hf_bits_add(inside, node);
    hf_free(frames);
    return inside;
}

static void weigh_fresh_objects(planner *p)
{
    const hf_reach *reach = &p->series->newest->reach;
    p->fresh_bytes = HF_NEW_ZEROED(uint64_t, p->graph->node_count);
    p->total_bytes = 0;
    for (uint32_t i = reach->count; i-- > 0;) {
        uint32_t node = reach->steps[i].node;
        if (!hf_bits_has(p->inside, node) || p->ages[node] == HF_AGE_OLD)
            continue;
        uint64_t size = hf_wide_get(&p->graph->size, node);
        p->total_bytes += size;
        p->fresh_bytes[node] += size;
        if (p->parent[node] != HF_NONE && p->ages[p->parent[node]] != HF_AGE_OLD)
            p->fresh_bytes[p->parent[node]] += p->fresh_bytes[node];
    }
}

/*
 * The owner tree splits a doubly linked list between its ends, and the finding may be the end that
 * does not grow. So the search may start a little above it.
 */
static void find_fresh_objects(planner *p, const hf_finding *finding)
{
    enum { MOST_LEVELS = 2, LEAST_SHARE = 4 };
    const hf_profile *tree = p->series->history->tree;
    int64_t gain_bytes = finding->bytes[finding->snapshot_count - 1] - finding->bytes[0];
    uint32_t frame = p->pile = finding->pile;
    bool gains_numbers = hf_has_lengths(p->series->history, frame);
    for (int level = 0;; level++) {
        p->inside = find_inside(p, frame);
        weigh_fresh_objects(p);
        frame = tree->parent[frame];
        if (gains_numbers || (int64_t)p->total_bytes >= gain_bytes / LEAST_SHARE ||
            level == MOST_LEVELS || frame == HF_ROOT)
            return;
        hf_free(p->inside);
        hf_free(p->fresh_bytes);
    }
}

/* The end of a list that is written to holds one object, which the finding may not include. */
static hf_bits *find_links(const planner *p)
{
    const hf_graph *graph = p->graph;
    hf_bits *links = hf_bits_new(graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (graph->type[node] != HF_NODE_OBJECT || !may_be_newest(p, node))
            continue;
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t other = hf_edge_to(graph, edge);
            bool is_alike = other != node && graph->name[other] == graph->name[node] &&
                            p->ages[other] != HF_AGE_OLD;
            if (is_alike && hf_bits_has(p->inside, node))
                hf_bits_add(links, other);
            if (is_alike && hf_bits_has(p->inside, other))
                hf_bits_add(links, node);
        }
    }
    return links;
}

/* A scope is no object that a debugger can hold, so a function that sees it stands for it. */
static uint32_t object_of(const planner *p, uint32_t holder)
{
    return p->program->roles[holder] == HF_ROLE_SCOPE ? p->program->scopes.closure[holder] : holder;
}

static hf_probe probe_of(const planner *p, hf_probe_type type, uint32_t holder, uint32_t edge)
{
    hf_text name = edge == HF_NONE ? (hf_text){0} : hf_edge_text(p->graph, edge);
    return (hf_probe){type, 0, hf_node_id(p->graph, object_of(p, holder)), name, holder, edge};
}

static void propose(planner *p, hf_probe probe, uint64_t weight)
{
    HF_PUSH(&p->candidates, (candidate){probe, weight});
}

static uint64_t bytes_through(const planner *p, uint32_t holder, uint32_t node)
{
    return p->parent[node] == holder ? p->fresh_bytes[node] : 0;
}

typedef struct {
    uint32_t counts[HF_AGE_NEWEST + 1];
    uint64_t entry_bytes, store_bytes;
    bool is_weak;
} contents;

/* Adds the entries that `from`, which is the holder or its table, refers to. */
static void count_entries(contents *out, const planner *p, uint32_t holder, uint32_t from)
{
    HF_FOR_EDGES (edge, p->graph, from) {
        uint32_t entry = hf_edge_to(p->graph, edge);
        hf_edge_type type = hf_edge_type_of(p->graph, edge);
        if (type == HF_EDGE_WEAK || type == HF_EDGE_PAIR_KEY || !hf_bits_has(p->inside, entry) ||
            is_store(p, entry) || hf_role_is_engine(p->program->roles[entry]))
            continue;
        out->is_weak |= type == HF_EDGE_PAIR_TABLE;
        out->counts[p->ages[entry]]++;
        out->entry_bytes += bytes_through(p, holder, entry);
    }
}

static contents contents_of(const planner *p, uint32_t holder)
{
    static const hf_word stores[] = {HF_WORD_TABLE, HF_WORD_ELEMENTS, HF_WORD_PROPERTIES};
    contents out = {0};
    uint32_t table = hf_field(p->graph, holder, HF_WORD_TABLE);
    count_entries(&out, p, holder, table == HF_NONE ? holder : table);
    for (size_t i = 0; i < HF_COUNT(stores); i++) {
        uint32_t store = hf_field(p->graph, holder, stores[i]);
        out.store_bytes += store == HF_NONE ? 0 : bytes_through(p, holder, store);
    }
    return out;
}

/*
 * A true container has entries from earlier intervals too. That tells it from a record whose few
 * fields were all just written.
 */
static bool consider_container(planner *p, uint32_t holder)
{
    enum { FEWEST_ENTRIES = 4, LEAST_STORE_BYTES = 256, REFERENCE_BYTES = 8, WEAK_DISCOUNT = 4 };
    contents c = contents_of(p, holder);
    uint32_t count = c.counts[HF_AGE_MIDDLE] + c.counts[HF_AGE_NEWEST];
    bool has_middle = hf_has_middle_age(p->series);
    bool has_entries = count >= FEWEST_ENTRIES && c.counts[HF_AGE_NEWEST] &&
                       (c.counts[HF_AGE_MIDDLE] || !has_middle);
    /* Numbers and nulls are no objects, so only a new table or a known length tells of them. */
    bool is_long = hf_map_has(&p->graph->lengths, holder) && frame_of(p, holder) == p->pile;
    if (!has_entries && c.store_bytes < LEAST_STORE_BYTES && !is_long)
        return false;
    uint64_t weight = c.store_bytes + (has_entries ? c.entry_bytes + count * REFERENCE_BYTES : 0);
    /* A WeakMap often grows only because something else keeps its keys. */
    propose(p, probe_of(p, HF_PROBE_CONTAINER, holder, HF_NONE),
            weight / (c.is_weak ? WEAK_DISCOUNT : 1));
    return true;
}

/* Newer V8 keeps a variable's value in a cell. */
static uint32_t value_of(const planner *p, uint32_t edge)
{
    uint32_t node = hf_edge_to(p->graph, edge);
    uint32_t inner = hf_node_word(p->graph, node) == HF_WORD_CELL
                         ? hf_field(p->graph, node, HF_WORD_VALUE)
                         : HF_NONE;
    return inner == HF_NONE ? node : inner;
}

/* A direct read confuses the ages of equal entries, so a part of one may look old and rewritten. */
static bool may_only_seem_rewritten(const planner *p, uint32_t holder)
{
    const hf_history *history = p->series->history;
    const int64_t *counts = hf_matrix_row(history->objects, frame_of(p, holder));
    return p->graph->is_direct && hf_bits_has(p->inside, holder) &&
           counts[history->count - 1] > counts[0] + 1;
}

static void consider_slots(planner *p, uint32_t holder, hf_edge_type type)
{
    enum { LINK_SHARE = 4, LEAST_SHARE = 16 };
    HF_FOR_EDGES (edge, p->graph, holder) {
        if (hf_edge_type_of(p->graph, edge) != type || object_of(p, holder) == HF_NONE)
            continue;
        uint32_t value = value_of(p, edge);
        if (!may_be_newest(p, value) ||
            (type == HF_EDGE_PROPERTY && may_only_seem_rewritten(p, holder)))
            continue;
        uint64_t weight = bytes_through(p, holder, value);
        if (hf_bits_has(p->links, value))
            weight = HF_MAX(weight, p->total_bytes / LINK_SHARE);
        bool is_hidden =
            type == HF_EDGE_VARIABLE || hf_text_starts(hf_edge_text(p->graph, edge), "#");
        if (weight > p->total_bytes / LEAST_SHARE)
            propose(p, probe_of(p, is_hidden ? HF_PROBE_VARIABLE : HF_PROBE_PROPERTY, holder, edge),
                    weight);
    }
}

static void consider_old_objects(planner *p)
{
    for (uint32_t node = 0; node < p->graph->node_count; node++) {
        hf_role role = p->program->roles[node];
        uint16_t type = p->graph->type[node];
        bool is_object =
            role == HF_ROLE_VALUE && (type == HF_NODE_OBJECT || type == HF_NODE_CLOSURE);
        if (p->ages[node] != HF_AGE_OLD)
            continue;
        if (role == HF_ROLE_SCOPE)
            consider_slots(p, node, HF_EDGE_VARIABLE);
        else if (is_object && !consider_container(p, node))
            consider_slots(p, node, HF_EDGE_PROPERTY);
    }
}

static bool is_page(const hf_program *program)
{
    for (size_t i = 0; i < program->anchors.count; i++)
        if (program->anchors.items[i].type == HF_ANCHOR_DOCUMENT)
            return true;
    return false;
}

/* What the browser holds has no object to hook, so its functions are hooked instead. */
static void consider_browser(planner *p, hf_cause cause, bool may_guess)
{
    enum { MINOR_SHARE = 4 };
    uint64_t explained_bytes = 0;
    for (size_t i = 0; i < p->candidates.count; i++)
        explained_bytes += p->candidates.items[i].weight;
    bool is_unexplained = explained_bytes <= p->total_bytes / MINOR_SHARE;
    may_guess &= !hf_describe_cause(cause)->hook[0];
    /* Every such cause is certainly the browser's, except listeners: those may be in one of the
     * page's own emitters. */
    bool is_certain = !may_guess && cause != HF_CAUSE_LISTENERS;
    for (hf_cause other = 0; other < HF_CAUSE_COUNT && (is_unexplained || is_certain); other++) {
        hf_text hook = hf_text_of(hf_describe_cause(other)->hook);
        if (hook.length && (may_guess || other == cause))
            propose(p, (hf_probe){.type = HF_PROBE_BROWSER, .name = hook},
                    p->total_bytes + explained_bytes + 1);
    }
}

/* The new instance of a class that is nearest to the holder, or HF_NONE. */
static uint32_t find_instance(const planner *p)
{
    const hf_reach *reach = &p->series->newest->reach;
    for (uint32_t i = 0; i < reach->count; i++) {
        uint32_t node = reach->steps[i].node;
        if (hf_bits_has(p->inside, node) && p->graph->type[node] == HF_NODE_OBJECT &&
            p->graph->location[node] != HF_NONE && p->ages[node] == HF_AGE_MIDDLE &&
            !hf_is_generator(p->graph, node))
            return node;
    }
    return HF_NONE;
}

static int heaviest_first(const void *candidates, uint32_t a, uint32_t b)
{
    const candidate *all = candidates;
    return HF_ORDER(all[b].weight, all[a].weight);
}

/* No two findings get the same probe, since its stacks would not say which one they belong to. */
static bool is_planned(const hf_probes *plan, hf_probe probe)
{
    for (size_t i = 0; i < plan->count; i++)
        if (hf_probes_equal(plan->items[i], probe))
            return true;
    return false;
}

static void plan_finding(hf_probes *out, planner *p, const hf_finding *finding, uint32_t number)
{
    find_fresh_objects(p, finding);
    p->links = find_links(p);
    p->candidates.count = 0;
    consider_old_objects(p);
    if (is_page(p->program))
        consider_browser(p, finding->cause, number == 0);
    HF_SORT_ARRAY(&p->candidates, heaviest_first, p->candidates.items);

    uint32_t instance = number == 0 ? find_instance(p) : HF_NONE;
    size_t objects_left = number == 0 ? PROBES_FOR_FIRST : PROBES_FOR_OTHERS;
    for (size_t i = 0; i < p->candidates.count; i++) {
        hf_probe probe = p->candidates.items[i].probe;
        probe.finding = number;
        if ((probe.type != HF_PROBE_BROWSER && objects_left == 0) || is_planned(out, probe))
            continue;
        objects_left -= probe.type != HF_PROBE_BROWSER;
        HF_PUSH(out, probe);
    }
    if (instance != HF_NONE)
        HF_PUSH(out, probe_of(p, HF_PROBE_CONSTRUCTOR, instance, HF_NONE));
    hf_free(p->inside);
    hf_free(p->links);
    hf_free(p->fresh_bytes);
}

hf_probes hf_plan_probes(const hf_traced_series *series, const hf_findings *findings)
{
    planner p = {
        .series = series, .graph = series->newest->graph, .program = series->newest->program};
    p.ages = hf_find_ages(series);
    p.parent = find_parents(&p);
    hf_probes out = {0};
    for (uint32_t i = 0; i < HF_MIN(findings->count, MOST_FINDINGS); i++)
        if (findings->items[i].pile != HF_NONE)
            plan_finding(&out, &p, &findings->items[i], i);
    hf_free(p.ages);
    hf_free(p.parent);
    hf_free(p.candidates.items);
    return out;
}
