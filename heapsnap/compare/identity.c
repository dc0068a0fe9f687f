#include "heapsnap/compare/identity.h"

enum { SAMPLE_SIZE = 1 << 16, TOLERATED_ONE_IN = 500 };

/* Strings and code change their type or name in place, so they say nothing. */
static bool is_witness(const hf_graph *graph, uint32_t node)
{
    return graph->type[node] == HF_NODE_OBJECT || graph->type[node] == HF_NODE_CLOSURE ||
           graph->type[node] >= HF_NODE_FOREIGN;
}

static uint64_t kind_of(const hf_graph *graph, uint32_t node)
{
    hf_text name = hf_node_text(graph, node);
    name = hf_text_take(name, hf_text_find(name, hf_text_of("("))); /* Hermes lists properties */
    return (hf_text_hash(name) + graph->type[node]) >> 1;
}

static uint64_t key_of(const hf_graph *graph, uint32_t node)
{
    return hf_node_id(graph, node) & INT64_MAX;
}

hf_fingerprint hf_take_fingerprint(const hf_graph *graph)
{
    hf_fingerprint print = {0};
    uint32_t stride = graph->node_count / SAMPLE_SIZE + 1;
    for (uint32_t node = 0; node < graph->node_count; node += stride)
        if (is_witness(graph, node))
            hf_map_put(&print.kinds, key_of(graph, node), kind_of(graph, node));
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (hf_node_id(graph, node) % 2 && is_witness(graph, node))
            print.last_id = HF_MAX(print.last_id, hf_node_id(graph, node));
    return print;
}

bool hf_shares_ids(const hf_fingerprint *other, const hf_graph *graph)
{
    uint64_t same = 0;
    uint64_t changed = 0;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint64_t known = hf_map_get(&other->kinds, key_of(graph, node));
        /* Bun's ids are not unique, and in Chromium a wrapper can merge with its native object. */
        if (known != HF_MAP_ABSENT && graph->type[node] != HF_NODE_NATIVE)
            *(known == kind_of(graph, node) ? &same : &changed) += 1;
    }
    return same > 0 && changed * TOLERATED_ONE_IN <= same;
}
