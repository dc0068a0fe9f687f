/*
 * The fields of records that no code names, as `JSON.parse` makes them. A field is in over two
 * thirds of the objects that are otherwise alike. In `{[user]: total, day}` each user is in only a
 * few of those.
 */
#include "heapsnap/names/evidence.h"

#include "heapsnap/names/keys.h"

/* Fewer like objects could well be one user's, and an object with more edges is no record. */
enum { FEWEST_RECORDS = 16, MOST_EDGES = 128, LONGEST_FIELD = 32 };

typedef enum { UNJUDGED, OWN, CANDIDATE, DATA } verdict;

/* The objects that have one list of properties. */
typedef struct {
    uint32_t example, count;
    uint64_t hash; /* a sum over its class and its names, so that one name can be taken out */
} layout;

typedef struct {
    const hf_graph *graph;
    const hf_own_names *names;
    uint8_t *verdicts; /* per string */
    HF_ARRAY(layout) layouts;
    hf_map layout_numbers;
} census;

/* This evidence is weak, so it is not enough for "letmein1", "jane.doe" or "Alice". */
static bool is_spelled_as_field(hf_text name)
{
    for (size_t i = 0; i < name.length; i++) {
        char c = name.data[i];
        if (!(c >= 'a' && c <= 'z') && c != '_' && c != '$' && !(i && c >= 'A' && c <= 'Z'))
            return false;
    }
    return name.length <= LONGEST_FIELD;
}

/* A property's name, or the description of its symbol. */
static hf_text bare_name(hf_text name)
{
    (void)hf_parse_symbol_key(&name, name);
    return name;
}

static verdict verdict_on(census *c, uint32_t string)
{
    if (c->verdicts[string] == UNJUDGED) {
        hf_text name = hf_graph_string(c->graph, string);
        if (hf_is_key_among(c->names, name))
            c->verdicts[string] = OWN;
        else
            c->verdicts[string] = is_spelled_as_field(bare_name(name)) ? CANDIDATE : DATA;
    }
    return c->verdicts[string];
}

static bool is_candidate(census *c, uint32_t edge)
{
    return hf_edge_type_of(c->graph, edge) == HF_EDGE_PROPERTY &&
           verdict_on(c, c->graph->edge_name[edge]) == CANDIDATE;
}

static bool has_candidate(census *c, uint32_t node)
{
    HF_FOR_EDGES (edge, c->graph, node)
        if (is_candidate(c, edge))
            return true;
    return false;
}

static void count_object(census *c, uint32_t node)
{
    const hf_graph *graph = c->graph;
    uint64_t hash = graph->name[node];
    HF_FOR_EDGES (edge, graph, node)
        if (hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY)
            hash += hf_mix(graph->edge_name[edge]);
    uint64_t *number = hf_map_slot(&c->layout_numbers, hash >> 1);
    if (*number == HF_MAP_ABSENT) {
        *number = c->layouts.count;
        HF_PUSH(&c->layouts, (layout){node, 0, hash});
    }
    c->layouts.items[*number].count++;
}

/* Like values under unknown names, as in `{alice: true, bob: true}`, are a dictionary's. */
static bool is_record(census *c, uint32_t node)
{
    const hf_graph *graph = c->graph;
    size_t own = 0;
    size_t unknown = 0;
    uint64_t value_class = 0;
    bool values_differ = false;
    HF_FOR_EDGES (edge, graph, node) {
        if (hf_edge_type_of(graph, edge) != HF_EDGE_PROPERTY ||
            hf_edge_word(graph, edge) == HF_WORD_PROTO)
            continue;
        uint64_t next = hf_class_of_value(graph, hf_edge_to(graph, edge));
        values_differ |= own + unknown && next != value_class;
        value_class = next;
        *(verdict_on(c, graph->edge_name[edge]) == OWN ? &own : &unknown) += 1;
    }
    return values_differ || own >= unknown;
}

/* Equal for the layouts that differ only in this one name. */
static uint64_t family_of(const census *c, layout l, uint32_t edge)
{
    return (l.hash - hf_mix(c->graph->edge_name[edge])) >> 1;
}

static void add_common_fields(hf_map *names, census *c)
{
    hf_map family_sizes = {0};
    for (size_t i = 0; i < c->layouts.count; i++) {
        layout l = c->layouts.items[i];
        HF_FOR_EDGES (edge, c->graph, l.example)
            if (is_candidate(c, edge))
                hf_map_add(&family_sizes, family_of(c, l, edge), l.count);
    }
    for (size_t i = 0; i < c->layouts.count; i++) {
        layout l = c->layouts.items[i];
        if (l.count < FEWEST_RECORDS || !is_record(c, l.example))
            continue;
        HF_FOR_EDGES (edge, c->graph, l.example)
            if (is_candidate(c, edge) &&
                l.count > hf_map_get(&family_sizes, family_of(c, l, edge)) / 3 * 2)
                hf_add_name(names, bare_name(hf_edge_text(c->graph, edge)));
    }
    hf_map_clear(&family_sizes);
}

void hf_add_fields_of_records(hf_own_names *names, const hf_graph *graph)
{
    census c = {graph, names, HF_NEW_ZEROED(uint8_t, hf_strings_count(&graph->strings)), {0}, {0}};
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->type[node] == HF_NODE_OBJECT &&
            graph->first_edge[node + 1] - graph->first_edge[node] <= MOST_EDGES &&
            has_candidate(&c, node))
            count_object(&c, node);
    add_common_fields(&names->hashes, &c);
    hf_free(c.verdicts);
    hf_free(c.layouts.items);
    hf_map_clear(&c.layout_numbers);
}
