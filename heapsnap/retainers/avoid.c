#include "heapsnap/retainers/avoid.h"

#include "heapsnap/pairs.h"
#include "heapsnap/retainers/references.h"

enum { UNTRIED, MATCHES, DIFFERS };

typedef struct {
    const hf_graph *graph;
    const hf_pattern *avoid;
    uint8_t *verdicts, *dotted_verdicts; /* per string */
    hf_sink dotted;
    bool any_matched;
} matcher;

static bool matches(matcher *m, uint32_t string)
{
    if (m->verdicts[string] == UNTRIED)
        m->verdicts[string] =
            hf_pattern_matches(m->avoid, hf_graph_string(m->graph, string)) ? MATCHES : DIFFERS;
    m->any_matched |= m->verdicts[string] == MATCHES;
    return m->verdicts[string] == MATCHES;
}

/* Paths show a property as `.catalog`, which tells it from a variable of the same name. */
static bool matches_property(matcher *m, uint32_t string)
{
    if (m->dotted_verdicts[string] == UNTRIED) {
        hf_sink_putc(hf_sink_reset(&m->dotted), '.');
        hf_sink_write(&m->dotted, hf_graph_string(m->graph, string));
        m->dotted_verdicts[string] =
            hf_pattern_matches(m->avoid, hf_sink_contents(&m->dotted)) ? MATCHES : DIFFERS;
    }
    m->any_matched |= m->dotted_verdicts[string] == MATCHES;
    return m->dotted_verdicts[string] == MATCHES || matches(m, string);
}

static void cut_matches(hf_cuts *cuts, const hf_heap *heap, const hf_pattern *avoid)
{
    const hf_graph *graph = heap->graph;
    const hf_program *program = heap->program;
    hf_references references = {0};
    uint32_t string_count = hf_strings_count(&graph->strings);
    matcher m = {.graph = graph,
                 .avoid = avoid,
                 .verdicts = HF_NEW_ZEROED(uint8_t, string_count),
                 .dotted_verdicts = HF_NEW_ZEROED(uint8_t, string_count)};
    for (uint32_t node = 0; node < graph->node_count; node++) {
        bool is_named = program->roles[node] <= HF_ROLE_DOM && !hf_node_is_string(graph, node);
        if (is_named && matches(&m, graph->name[node]))
            hf_bits_add(cuts->nodes, node);
        HF_FOR_EDGES (edge, graph, node) {
            hf_edge_type type = hf_edge_type_of(graph, edge);
            if ((type == HF_EDGE_VARIABLE && matches(&m, graph->edge_name[edge])) ||
                (type == HF_EDGE_PROPERTY && matches_property(&m, graph->edge_name[edge]))) {
                hf_bits_add(cuts->edges, edge);
                hf_references_add(&references, node, hf_edge_to(graph, edge));
            }
        }
    }
    hf_references_finish(&references, program, cuts->edges);
    for (size_t i = 0; i < program->anchors.count; i++) {
        hf_anchor anchor = program->anchors.items[i];
        if ((anchor.name != HF_NONE && matches(&m, anchor.name)) ||
            (anchor.file != HF_NONE &&
             hf_pattern_matches(avoid, hf_describe_file(&heap->files, anchor.file).name))) {
            hf_bits_add(cuts->nodes, anchor.node);
            m.any_matched = true;
        }
        HF_FOR_EDGES (edge, graph, anchor.node) {
            uint32_t file = hf_file_of_edge(program, anchor, edge);
            if (file != anchor.file &&
                hf_pattern_matches(avoid, hf_describe_file(&heap->files, file).name)) {
                hf_bits_add(cuts->edges, edge);
                m.any_matched = true;
            }
        }
    }
    cuts->any_matched = m.any_matched;
    hf_free(m.verdicts);
    hf_free(m.dotted_verdicts);
    hf_sink_free(&m.dotted);
}

/* One of the two edges of a WeakMap's entry. */
typedef struct {
    uint32_t edge;
    uint64_t other_side; /* names the other edge, by its type, its key and its value */
} half;

/* A WeakMap's value needs both its key and its table. Says whether that cut any more edges. */
static bool cut_broken_pairs(hf_cuts *cuts, const hf_reach *reach)
{
    const hf_graph *graph = reach->program->graph;
    hf_map live_counts = {0}; /* by side: one key may have one value in several WeakMaps */
    HF_ARRAY(half) live = {0};
    for (uint32_t i = 0; i < reach->count; i++) {
        hf_step step = reach->steps[i];
        HF_FOR_EDGES (edge, graph, step.node) {
            hf_pair_key key;
            if (!hf_is_pair_edge(graph, edge) || !hf_key_of_pair(&key, graph, step.node, edge))
                continue;
            bool is_live = !hf_is_unreachable(reach, step) && !hf_bits_has(cuts->nodes, step.node);
            uint64_t side = (uint64_t)hf_edge_to(graph, edge) << 35 ^ key.id << 1 ^
                            (hf_edge_type_of(graph, edge) == HF_EDGE_PAIR_KEY);
            (void)hf_map_add(&live_counts, side & INT64_MAX, is_live);
            if (is_live)
                HF_PUSH(&live, (half){edge, (side ^ 1) & INT64_MAX});
        }
    }
    bool cut = false;
    for (size_t i = 0; i < live.count; i++)
        if (hf_map_get(&live_counts, live.items[i].other_side) == 0)
            cut |= hf_bits_claim(cuts->edges, live.items[i].edge);
    hf_free(live.items);
    hf_map_clear(&live_counts);
    return cut;
}

hf_reach hf_search_avoiding(hf_cuts *cuts, const hf_heap *heap, const hf_pattern *avoid)
{
    enum { LONGEST_WEAK_CHAIN = 8 };
    *cuts = (hf_cuts){hf_bits_new(heap->graph->node_count), hf_bits_new(heap->graph->edge_count),
                      false};
    cut_matches(cuts, heap, avoid);
    hf_reach_options options = {.blocked_nodes = cuts->nodes, .blocked_edges = cuts->edges};
    hf_reach reach = hf_search(heap->program, options);
    for (int round = 0; round < LONGEST_WEAK_CHAIN && cut_broken_pairs(cuts, &reach); round++) {
        hf_free(reach.steps);
        reach = hf_search(heap->program, options);
    }
    return reach;
}
