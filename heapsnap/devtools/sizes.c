#include "heapsnap/devtools/sizes.h"

#include "base/bits.h"

#define SEVERAL (HF_NONE - 1)

typedef struct {
    const hf_graph *graph;
    hf_bits *backing;
    uint32_t *owner;    /* of a backing node: HF_NONE, a node, or SEVERAL */
    hf_indexes changed; /* backing nodes that have a new owner to pass on */
} ownership;

static bool is_backing(const hf_graph *graph, uint32_t node)
{
    uint16_t type = graph->type[node];
    return type == HF_NODE_HIDDEN || type == HF_NODE_STORAGE ||
           (type == HF_NODE_NATIVE && hf_node_word(graph, node) == HF_WORD_EXTERNAL_STRING);
}

static void pass_on(ownership *o, uint32_t node, uint32_t owner)
{
    const hf_graph *graph = o->graph;
    HF_FOR_EDGES (edge, graph, node) {
        uint32_t target = hf_edge_target(graph, edge);
        if (!hf_bits_has(o->backing, target) || hf_edge_type_of(graph, edge) == HF_EDGE_WEAK)
            continue;
        uint32_t known = o->owner[target];
        if (known == owner)
            continue;
        o->owner[target] = known == HF_NONE ? owner : SEVERAL;
        if (o->owner[target] == SEVERAL) /* nothing can change it now */
            hf_bits_remove(o->backing, target);
        HF_PUSH(&o->changed, target);
    }
}

/* An owner changes twice at most, so this is linear. */
static void find_owners(ownership *o)
{
    const hf_graph *graph = o->graph;
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (is_backing(graph, node))
            hf_bits_add(o->backing, node);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (!is_backing(graph, node))
            pass_on(o, node, node);
        while (o->changed.count) {
            uint32_t backing = o->changed.items[--o->changed.count];
            pass_on(o, backing, o->owner[backing]);
        }
    }
}

static void transfer(hf_wide_column *sizes, const hf_graph *graph)
{
    ownership o = {graph, hf_bits_new(graph->node_count), hf_new_indexes(graph->node_count), {0}};
    find_owners(&o);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t owner = o.owner[node];
        if (owner >= SEVERAL || owner == graph->root || graph->type[owner] == HF_NODE_SYNTHETIC)
            continue;
        hf_wide_set(sizes, owner, hf_wide_get(sizes, owner) + hf_wide_get(sizes, node));
        hf_wide_set(sizes, node, 0);
    }
    hf_free(o.backing);
    hf_free(o.owner);
    hf_free(o.changed.items);
}

hf_wide_column hf_shallow_sizes(const hf_graph *graph)
{
    hf_wide_column sizes = {.narrow = HF_NEW(uint32_t, graph->node_count)};
    for (uint32_t node = 0; node < graph->node_count; node++)
        hf_wide_set(&sizes, node, hf_wide_get(&graph->size, node));
    if (hf_has_user_root(graph))
        transfer(&sizes, graph);
    return sizes;
}
