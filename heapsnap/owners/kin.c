#include "heapsnap/owners/kin.h"

typedef struct {
    const hf_graph *graph;
    /* By node: one more than its `parent`, or 0. Most heaps have few, and leave its pages unused.
     */
    uint32_t *parent_of;
    hf_bits *opened; /* arrays whose elements have been looked at */
    hf_kin kin;
} finder;

static bool is_child(const finder *f, uint32_t parent, uint32_t node)
{
    return f->parent_of[node] == parent + 1;
}

static void add_if_child(finder *f, uint32_t parent, uint32_t edge)
{
    uint32_t node = hf_edge_to(f->graph, edge);
    if (!is_child(f, parent, node))
        return;
    if (!f->kin.children)
        f->kin = (hf_kin){hf_bits_new(f->graph->node_count), hf_bits_new(f->graph->edge_count)};
    hf_bits_add(f->kin.children, node);
    hf_bits_add(f->kin.branches, edge);
}

/* Many objects may share an array, so its first element says whose children it lists. */
static bool starts_with_child(const finder *f, uint32_t parent, uint32_t array)
{
    HF_FOR_EDGES (edge, f->graph, array)
        if (hf_edge_type_of(f->graph, edge) == HF_EDGE_ELEMENT)
            return is_child(f, parent, hf_edge_to(f->graph, edge));
    return false;
}

static void add_children(finder *f, uint32_t parent)
{
    const hf_graph *graph = f->graph;
    HF_FOR_EDGES (edge, graph, parent) {
        if (hf_edge_type_of(graph, edge) != HF_EDGE_PROPERTY)
            continue;
        add_if_child(f, parent, edge);
        uint32_t field = hf_edge_to(graph, edge);
        if (graph->type[field] != HF_NODE_OBJECT || hf_node_word(graph, field) != HF_WORD_ARRAY ||
            !starts_with_child(f, parent, field) || !hf_bits_claim(f->opened, field))
            continue;
        HF_FOR_EDGES (element, graph, field)
            if (hf_edge_type_of(graph, element) == HF_EDGE_ELEMENT)
                add_if_child(f, parent, element);
    }
}

hf_kin hf_find_kin(const hf_graph *graph)
{
    uint32_t count = graph->node_count;
    finder f = {graph, HF_NEW_ZEROED(uint32_t, count), hf_bits_new(count), {0}};
    hf_bits *parents = hf_bits_new(count);
    for (uint32_t node = 0; node < count; node++) {
        if (graph->type[node] != HF_NODE_OBJECT)
            continue;
        uint32_t parent = hf_follow(graph, node, HF_EDGE_PROPERTY, HF_WORD_PARENT);
        if (parent == HF_NONE || parent == node || graph->type[parent] != HF_NODE_OBJECT)
            continue;
        f.parent_of[node] = parent + 1;
        hf_bits_add(parents, parent);
    }
    for (uint32_t node = 0; node < count; node++)
        if (hf_bits_has(parents, node))
            add_children(&f, node);
    hf_free(parents);
    hf_free(f.opened);
    hf_free(f.parent_of);
    return f.kin;
}

void hf_kin_clear(hf_kin *kin)
{
    hf_free(kin->children);
    hf_free(kin->branches);
    *kin = (hf_kin){0};
}
