/* The nodes of the two graphs are paired by their addresses, and then compared one by one. */
#include "direct/learn/gate.h"

#include "base/parallel.h"
#include "direct/graph/build.h"

#include <inttypes.h>

typedef enum {
    WITNESSES,
    OBJECTS,
    PROGRAM_OBJECTS,
    EXTRA_OBJECTS,
    SIZES,
    NAMES,
    LOCATIONS,
    NAMED_EDGES,
    EXTRA_NAMED_EDGES,
    STRONG_EDGES,
    EXTRA_STRONG_EDGES,
    ASPECT_COUNT,
} aspect;

/*
 * The graphs cannot be equal: the script runs on between its snapshot and its stop, and the reader
 * leaves out what only compiled code or Node's C++ holds. Each allowance is about three times the
 * most that Node 20 to 26 need.
 */
static const struct {
    const char *failure;
    uint32_t allowed_per_10000;
} aspects[ASPECT_COUNT] = {
    [WITNESSES] = {"marked objects and references to them are missing", 0},
    [OBJECTS] = {"objects are missing", 70},
    [PROGRAM_OBJECTS] = {"JavaScript objects are missing", 10},
    [EXTRA_OBJECTS] = {"objects are not in V8's snapshot", 200},
    [SIZES] = {"sizes differ", 2},
    [NAMES] = {"names differ", 10},
    [LOCATIONS] = {"places in the source differ", 2},
    [NAMED_EDGES] = {"properties, elements and variables are missing", 5},
    [EXTRA_NAMED_EDGES] = {"properties and elements are not in V8's snapshot", 50},
    [STRONG_EDGES] = {"references are missing", 30},
    [EXTRA_STRONG_EDGES] = {"references are not in V8's snapshot", 30},
};

typedef enum { STRONG, PROPERTIES, VARIABLES, TO_WITNESSES, EDGE_SETS } edge_set;

/* One of the two graphs. */
typedef struct {
    const hf_graph *graph;
    uint32_t *key;           /* by node: the number of the same object in V8's graph, or HF_NONE */
    hf_map edges[EDGE_SETS]; /* hashes of the edges between objects that both have */
} side;

typedef struct {
    const hf_layout *layout;
    const hf_sample *sample;
    struct {
        uint64_t compared, failed;
    } counts[ASPECT_COUNT];
} comparison;

static void count(comparison *c, aspect about, bool agrees)
{
    c->counts[about].compared++;
    c->counts[about].failed += !agrees;
}

static bool is_of_program(const hf_graph *graph, uint32_t node)
{
    uint16_t type = graph->type[node];
    return type == HF_NODE_CLOSURE || type == HF_NODE_REGEXP ||
           (type == HF_NODE_OBJECT && !hf_text_starts(hf_node_text(graph, node), "system / "));
}

static bool is_witness(const hf_graph *graph, uint32_t node)
{
    return graph->type[node] == HF_NODE_OBJECT && hf_text_is(hf_node_text(graph, node), "Witness");
}

static const hf_location *location_of(const hf_graph *graph, uint32_t node)
{
    bool has_one = graph->location && graph->location[node] != HF_NONE;
    return has_one ? &graph->locations.items[graph->location[node]] : NULL;
}

static void compare_nodes(comparison *c, const hf_graph *v8, uint32_t theirs,
                          const hf_graph *direct, uint32_t ours)
{
    /* The reader sizes a WeakMap's table by its live entries. */
    if (c->sample->objects[theirs].type != c->layout->type.ephemeron_table)
        count(c, SIZES, hf_wide_get(&v8->size, theirs) == hf_wide_get(&direct->size, ours));
    if (is_of_program(v8, theirs) || hf_node_is_string(v8, theirs))
        count(c, NAMES,
              v8->type[theirs] == direct->type[ours] &&
                  hf_text_equal(hf_node_text(v8, theirs), hf_node_text(direct, ours)));
    const hf_location *a = location_of(v8, theirs);
    const hf_location *b = location_of(direct, ours);
    if (a && v8->type[theirs] == HF_NODE_CLOSURE)
        count(c, LOCATIONS,
              b && a->line == b->line && a->column == b->column &&
                  v8->scripts.items[a->script].id == direct->scripts.items[b->script].id);
}

static void pair_nodes(comparison *c, side *v8, side *direct, const uint64_t *addresses)
{
    const hf_sample *sample = c->sample;
    for (uint32_t ours = 0; ours < direct->graph->node_count; ours++) {
        const hf_mapping *mapping = hf_space_mapping_at(sample->space, addresses[ours]);
        if (!mapping || !mapping->is_writable || direct->graph->type[ours] == HF_NODE_NATIVE)
            continue;
        uint32_t theirs = hf_map_index(&sample->node_at, addresses[ours]);
        count(c, EXTRA_OBJECTS, theirs != HF_NONE);
        if (theirs != HF_NONE) {
            direct->key[ours] = v8->key[theirs] = theirs;
            compare_nodes(c, v8->graph, theirs, direct->graph, ours);
        }
    }
    for (uint32_t theirs = 0; theirs < v8->graph->node_count; theirs++) {
        if (!sample->objects[theirs].address || sample->objects[theirs].is_read_only)
            continue;
        count(c, OBJECTS, v8->key[theirs] != HF_NONE);
        if (is_of_program(v8->graph, theirs))
            count(c, PROGRAM_OBJECTS, v8->key[theirs] != HF_NONE);
        if (is_witness(v8->graph, theirs))
            count(c, WITNESSES, v8->key[theirs] != HF_NONE);
    }
}

static void add_edge(side *s, uint64_t ends, uint32_t edge)
{
    const hf_graph *graph = s->graph;
    hf_edge_type type = hf_edge_type_of(graph, edge);
    hf_text name = hf_edge_text(graph, edge);
    /* From Node 24 on, no pointer leads from a function to its compiled code. */
    if (type != HF_EDGE_WEAK && !hf_text_is(name, "code"))
        hf_map_put(&s->edges[STRONG], ends, 0);
    if (type != HF_EDGE_PROPERTY && type != HF_EDGE_ELEMENT && type != HF_EDGE_VARIABLE)
        return;
    uint64_t label = type == HF_EDGE_ELEMENT ? graph->edge_name[edge] : hf_text_hash(name);
    uint64_t hash = hf_mix(hf_mix(hf_mix(ends) + label) + type) >> 1;
    hf_map_put(&s->edges[type == HF_EDGE_VARIABLE ? VARIABLES : PROPERTIES], hash, 0);
    if (is_witness(graph, hf_edge_to(graph, edge)))
        hf_map_put(&s->edges[TO_WITNESSES], hash, 0);
}

static void gather_edges(void *context)
{
    side *s = context;
    for (uint32_t node = 0; node < s->graph->node_count; node++) {
        HF_FOR_EDGES (edge, s->graph, node) {
            uint32_t from = s->key[node];
            uint32_t to = s->key[hf_edge_to(s->graph, edge)];
            if (from != HF_NONE && to != HF_NONE)
                add_edge(s, hf_pair(from, to), edge);
        }
    }
}

static void count_missing(comparison *c, aspect about, edge_set set, const side *from,
                          const side *in)
{
    const hf_map *wanted = &from->edges[set];
    for (size_t i = 0; i < wanted->capacity; i++)
        if (wanted->entries[i].key != HF_MAP_ABSENT)
            count(c, about, hf_map_has(&in->edges[set], wanted->entries[i].key));
}

static void side_clear(side *s)
{
    hf_free(s->key);
    for (size_t i = 0; i < EDGE_SETS; i++)
        hf_map_clear(&s->edges[i]);
}

static comparison compare(const hf_layout *layout, const hf_sample *sample, const hf_graph *graph,
                          const uint64_t *addresses)
{
    comparison c = {.layout = layout, .sample = sample};
    side v8 = {.graph = sample->graph, .key = hf_new_indexes(sample->graph->node_count)};
    side direct = {.graph = graph, .key = hf_new_indexes(graph->node_count)};
    pair_nodes(&c, &v8, &direct, addresses);
    hf_run_both((hf_job){gather_edges, &v8}, (hf_job){gather_edges, &direct});
    count_missing(&c, WITNESSES, TO_WITNESSES, &v8, &direct);
    count_missing(&c, NAMED_EDGES, PROPERTIES, &v8, &direct);
    count_missing(&c, NAMED_EDGES, VARIABLES, &v8, &direct);
    count_missing(&c, STRONG_EDGES, STRONG, &v8, &direct);
    /* Extra variables are no fault: V8 does not name those of blocks. */
    count_missing(&c, EXTRA_NAMED_EDGES, PROPERTIES, &direct, &v8);
    count_missing(&c, EXTRA_STRONG_EDGES, STRONG, &direct, &v8);
    side_clear(&v8);
    side_clear(&direct);
    return c;
}

static hf_status judge(const comparison *c, hf_error *err)
{
    for (size_t i = 0; i < ASPECT_COUNT; i++) {
        uint64_t compared = c->counts[i].compared;
        uint64_t failed = c->counts[i].failed;
        if (!compared || failed * 10000 > compared * aspects[i].allowed_per_10000)
            return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                           "in a trial read, %" PRIu64 " of %" PRIu64 " %s", failed, compared,
                           aspects[i].failure);
    }
    return HF_OK;
}

hf_status hf_check_layout(const hf_layout *layout, const hf_sample *sample, hf_error *err)
{
    hf_graph *graph = NULL;
    uint64_t *addresses = NULL;
    hf_error failure = {0};
    hf_status status =
        hf_read_with_layout(&graph, &addresses, sample->space->pid, layout, &failure);
    if (status == HF_OK) {
        comparison c = compare(layout, sample, graph, addresses);
        status = judge(&c, err);
    } else {
        status = hf_fail(err, status == HF_MALFORMED ? HF_USAGE : status, HF_NO_OFFSET,
                         "a trial read failed: %s", failure.message);
    }
    hf_graph_free(graph);
    hf_free(addresses);
    return status;
}
