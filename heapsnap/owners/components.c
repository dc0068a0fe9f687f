/* Both are known by their properties, which a minifier leaves alone. */
#include "heapsnap/owners/components.h"

typedef struct {
    const hf_graph *graph;
    const hf_bits *detached;
    hf_components out;
} finder;

static uint32_t property(const hf_graph *graph, uint32_t node, hf_word name)
{
    return hf_follow(graph, node, HF_EDGE_PROPERTY, name);
}

static bool has_type(const hf_graph *graph, uint32_t node, hf_node_type type)
{
    return node != HF_NONE && graph->type[node] == type;
}

static void name_by_function(hf_component *component, const hf_graph *graph, uint32_t function)
{
    if (!has_type(graph, function, HF_NODE_CLOSURE) || component->location != HF_NONE)
        return;
    component->location = graph->location[function];
    if (component->name == HF_NONE && hf_node_word(graph, function) != HF_WORD_EMPTY)
        component->name = graph->name[function];
}

static void name_by_string(hf_component *component, const hf_graph *graph, uint32_t string)
{
    if (has_type(graph, string, HF_NODE_STRING) && component->name == HF_NONE &&
        hf_node_word(graph, string) != HF_WORD_EMPTY)
        component->name = graph->name[string];
}

/* Its type is a function or a class, or what `memo` or `forwardRef` has made of one. */
static hf_component describe_fiber(const finder *f, uint32_t node)
{
    const hf_graph *graph = f->graph;
    hf_component fiber = {node, HF_NONE, HF_NONE, false, false};
    uint32_t type = property(graph, node, HF_WORD_TYPE);
    name_by_function(&fiber, graph, type);
    name_by_function(&fiber, graph, property(graph, type, HF_WORD_RENDER));
    if (fiber.location != HF_NONE)
        name_by_string(&fiber, graph, property(graph, type, HF_WORD_DISPLAY_NAME));
    uint32_t twin = property(graph, node, HF_WORD_FIBER_TWIN);
    fiber.is_part = fiber.name == HF_NONE || (has_type(graph, twin, HF_NODE_OBJECT) && twin < node);
    uint32_t container =
        property(graph, property(graph, node, HF_WORD_FIBER_OWNER), HF_WORD_FIBER_CONTAINER);
    fiber.is_mounted =
        has_type(graph, container, HF_NODE_NATIVE) && !hf_bits_has(f->detached, container) &&
        !has_type(graph, property(graph, node, HF_WORD_FIBER_PARENT), HF_NODE_OBJECT);
    return fiber;
}

static bool is_true(const hf_graph *graph, uint32_t node)
{
    return node != HF_NONE &&
           hf_text_is(hf_without_system_prefix(hf_node_text(graph, node)), "true");
}

static hf_component describe_vue_instance(const hf_graph *graph, uint32_t node)
{
    hf_component instance = {node, HF_NONE, HF_NONE, false, false};
    uint32_t type = property(graph, node, HF_WORD_TYPE);
    name_by_function(&instance, graph, type);
    name_by_string(&instance, graph, property(graph, type, HF_WORD_NAME));
    name_by_string(&instance, graph, property(graph, type, HF_WORD_VUE_FILE_NAME));
    uint32_t name = instance.name;
    name_by_function(&instance, graph, property(graph, type, HF_WORD_VUE_SETUP));
    name_by_function(&instance, graph, property(graph, type, HF_WORD_RENDER));
    instance.name = name;
    instance.is_mounted = is_true(graph, property(graph, node, HF_WORD_VUE_MOUNTED)) &&
                          !is_true(graph, property(graph, node, HF_WORD_VUE_UNMOUNTED));
    return instance;
}

static void add(finder *f, hf_component component)
{
    hf_map_put(&f->out.by_node, component.node, f->out.all.count);
    HF_PUSH(&f->out.all, component);
}

static void consider(finder *f, uint32_t node)
{
    enum { FEWEST_EDGES = 12 };
    const hf_graph *graph = f->graph;
    if (graph->type[node] != HF_NODE_OBJECT ||
        graph->first_edge[node + 1] - graph->first_edge[node] < FEWEST_EDGES)
        return;
    if (property(graph, node, HF_WORD_FIBER_STATE) != HF_NONE &&
        property(graph, node, HF_WORD_FIBER_OWNER) != HF_NONE)
        add(f, describe_fiber(f, node));
    else if (property(graph, node, HF_WORD_VUE_TREE) != HF_NONE &&
             property(graph, node, HF_WORD_VUE_UNMOUNTED) != HF_NONE)
        add(f, describe_vue_instance(graph, node));
}

/* A fiber is mounted if its parent is, and without a name it is a part of its parent. */
static void inherit(finder *f)
{
    hf_component *all = f->out.all.items;
    hf_bits *met = hf_bits_new(f->out.all.count);
    hf_indexes chain = {0};
    for (uint32_t first = 0; first < f->out.all.count; first++) {
        uint32_t above = first;
        for (; above != HF_NONE && hf_bits_claim(met, above);
             above = hf_map_index(&f->out.by_node,
                                  property(f->graph, all[above].node, HF_WORD_FIBER_PARENT)))
            HF_PUSH(&chain, above);
        for (; chain.count; above = chain.items[--chain.count]) {
            hf_component *fiber = &all[HF_LAST(&chain)];
            if (above == HF_NONE)
                continue;
            fiber->is_mounted = all[above].is_mounted;
            if (fiber->name == HF_NONE) {
                fiber->name = all[above].name;
                fiber->location = all[above].location;
            }
        }
    }
    hf_free(chain.items);
    hf_free(met);
}

static bool has_word(const hf_graph *graph, hf_word word)
{
    return memchr(graph->word, (int)word, hf_strings_count(&graph->strings)) != NULL;
}

hf_components hf_find_components(const hf_graph *graph, const hf_bits *detached)
{
    finder f = {.graph = graph, .detached = detached};
    if (!has_word(graph, HF_WORD_FIBER_STATE) && !has_word(graph, HF_WORD_VUE_UNMOUNTED))
        return f.out;
    for (uint32_t node = 0; node < graph->node_count; node++)
        consider(&f, node);
    inherit(&f);
    return f.out;
}

void hf_components_clear(hf_components *components)
{
    hf_free(components->all.items);
    hf_map_clear(&components->by_node);
}
