#include "heapsnap/devtools/sizes.h"

#include "base/bits.h"

#define SEVERAL (HF_NONE - 1)

typedef struct {
    const hf_graph *graph;
    hf_bits *unsettled; /* backing nodes whose owner may still change */
    uint32_t *owner;    /* of a backing node: HF_NONE, a node, or SEVERAL */
    hf_indexes changed; /* backing nodes that have a new owner to pass on */
} ownership;

static hf_bits *find_backing(const hf_graph *graph)
{
    hf_bits *backing = hf_bits_new(graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint16_t type = graph->type[node];
        bool is_backing = (type == HF_NODE_HIDDEN) | (type == HF_NODE_STORAGE);
        if (type == HF_NODE_NATIVE)
            is_backing = hf_node_word(graph, node) == HF_WORD_EXTERNAL_STRING;
        backing[node / 64] |= (hf_bits)is_backing << node % 64;
    }
    return backing;
}

static void offer(ownership *o, uint32_t edge, uint32_t owner)
{
    uint32_t referent = hf_edge_to(o->graph, edge);
    uint32_t known = o->owner[referent];
    if (known == owner || hf_edge_type_of(o->graph, edge) == HF_EDGE_WEAK)
        return;
    o->owner[referent] = known == HF_NONE ? owner : SEVERAL;
    if (o->owner[referent] == SEVERAL)
        hf_bits_remove(o->unsettled, referent);
    HF_PUSH(&o->changed, referent);
}

static void pass_on_changes(ownership *o)
{
    while (o->changed.count) {
        uint32_t backing = o->changed.items[--o->changed.count];
        HF_FOR_EDGES (edge, o->graph, backing)
            if (hf_bits_has(o->unsettled, hf_edge_to(o->graph, edge)))
                offer(o, edge, o->owner[backing]);
    }
}

/*
 * Writes only the rows of backing nodes. An owner changes twice at most, so this is linear. Few
 * edges matter, and one loop over them all mispredicts less than a loop for each node.
 */
static void find_owners(uint32_t *owner, const hf_graph *graph, const hf_bits *backing)
{
    uint32_t count = graph->node_count;
    ownership o = {graph, hf_bits_new(count), owner, {0}};
    for (size_t node = 0; (node = hf_bits_next(backing, node, count)) < count; node++) {
        hf_bits_add(o.unsettled, node);
        owner[node] = HF_NONE;
    }
    const hf_graph columns = *graph; /* which no store can then change */
    const hf_bits *unsettled = o.unsettled;
    for (uint32_t edge = 0, source = 0; edge < columns.edge_count; edge++) {
        if (!hf_bits_has(unsettled, hf_edge_to(&columns, edge)))
            continue;
        while (graph->first_edge[source + 1] <= edge)
            source++;
        if (hf_bits_has(backing, source))
            continue;
        offer(&o, edge, source);
        pass_on_changes(&o);
    }
    hf_free(o.unsettled);
    hf_free(o.changed.items);
}

/* A backing node's row holds its owner until this replaces it by its size. */
static void transfer(hf_wide_column *sizes, const hf_graph *graph, const hf_bits *backing)
{
    for (size_t at = 0; (at = hf_bits_next(backing, at, graph->node_count)) < graph->node_count;
         at++) {
        uint32_t node = (uint32_t)at;
        uint32_t owner = sizes->narrow[node];
        uint64_t size = hf_wide_get(&graph->size, node);
        bool moves =
            owner < SEVERAL && owner != graph->root && graph->type[owner] != HF_NODE_SYNTHETIC;
        if (moves)
            hf_wide_add(sizes, owner, size);
        hf_wide_set(sizes, node, moves ? 0 : size);
    }
}

hf_wide_column hf_shallow_sizes(const hf_graph *graph)
{
    hf_wide_column sizes = {.narrow = HF_NEW(uint32_t, graph->node_count)};
    memcpy(sizes.narrow, graph->size.narrow, graph->node_count * sizeof *sizes.narrow);
    for (uint32_t node = 0; graph->size.wide.count && node < graph->node_count; node++)
        hf_wide_set(&sizes, node, hf_wide_get(&graph->size, node));
    if (hf_has_user_root(graph)) {
        hf_bits *backing = find_backing(graph);
        find_owners(sizes.narrow, graph, backing);
        transfer(&sizes, graph, backing);
        hf_free(backing);
    }
    return sizes;
}
