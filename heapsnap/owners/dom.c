/*
 * A node's edges to its parent, siblings and first child have no names, and their order varies with
 * the browser's version. But going down from the document, the children of an element are the
 * nodes not met yet that point back to it.
 */
#include "heapsnap/owners/dom.h"

#include "base/bits.h"
#include "heapsnap/names/names.h"

typedef struct {
    const hf_graph *graph;
    const uint8_t *roles;
    hf_bits *met;
    hf_dom_tree tree;
} finder;

static bool points_to(const hf_graph *graph, uint32_t from, uint32_t to)
{
    HF_FOR_EDGES (edge, graph, from)
        if (hf_edge_type_of(graph, edge) == HF_EDGE_ELEMENT && hf_edge_to(graph, edge) == to)
            return true;
    return false;
}

static void add_children_among_edges(finder *f, uint32_t from, uint32_t parent)
{
    HF_FOR_EDGES (edge, f->graph, from) {
        uint32_t node = hf_edge_to(f->graph, edge);
        if (hf_edge_type_of(f->graph, edge) == HF_EDGE_ELEMENT && f->roles[node] == HF_ROLE_DOM &&
            !hf_bits_has(f->met, node) && points_to(f->graph, node, f->tree.items[parent].node)) {
            hf_bits_add(f->met, node);
            HF_PUSH(&f->tree, (hf_dom_node){node, parent});
        }
    }
}

static hf_text tag_of(const hf_graph *graph, uint32_t node)
{
    hf_text name = hf_node_text(graph, node);
    name = hf_text_drop(name, hf_text_find(name, hf_text_of("<")));
    (void)hf_text_consume(&name, "<");
    name = hf_text_split(&name, ' ');
    return hf_text_split(&name, '>');
}

hf_dom_tree hf_find_dom_tree(const hf_graph *graph, const uint8_t *roles, uint32_t document)
{
    if (document == HF_NONE)
        return (hf_dom_tree){0};
    finder f = {graph, roles, hf_bits_new(graph->node_count), {0}};
    HF_FOR_EDGES (edge, graph, document) {
        uint32_t node = hf_edge_to(graph, edge);
        if (roles[node] == HF_ROLE_DOM && hf_text_is(tag_of(graph, node), "html") &&
            hf_bits_claim(f.met, node))
            HF_PUSH(&f.tree, (hf_dom_node){node, HF_NONE});
    }
    for (uint32_t parent = 0; parent < f.tree.count; parent++) {
        size_t child = f.tree.count;
        add_children_among_edges(&f, f.tree.items[parent].node, parent);
        for (; child < f.tree.count; child++)
            add_children_among_edges(&f, f.tree.items[child].node, parent);
    }
    hf_free(f.met);
    return f.tree;
}

/* Programs number their rows, and put their users' data in attributes, so this is strict. */
static bool is_chosen_id(const hf_graph *graph, hf_text id)
{
    for (size_t i = 0; i < id.length; i++)
        if (hf_is_digit(id.data[i]) || id.data[i] == '.' || id.data[i] == ':')
            return false;
    return id.length && ((id.data[0] >= 'a' && id.data[0] <= 'z') || id.data[0] == '_') &&
           hf_is_own_name(graph, id);
}

hf_text hf_chosen_id_in(const hf_graph *graph, hf_text element_name)
{
    hf_text rest = element_name;
    while (rest.length) {
        bool is_id = hf_text_ends(hf_text_split(&rest, '"'), " id=");
        hf_text value = hf_text_split(&rest, '"');
        if (is_id)
            return rest.length && is_chosen_id(graph, value) ? value : (hf_text){0};
    }
    return (hf_text){0};
}

void hf_write_element(hf_sink *out, const hf_graph *graph, uint32_t node)
{
    hf_sink_printf(out, "%.*s#%.*s", HF_TEXT_ARGS(tag_of(graph, node)),
                   HF_TEXT_ARGS(hf_element_id(graph, node)));
}
