/* Which realm each object was made in. Every object leads there, by its scope or its prototype. */
#include "heapsnap/generations/family.h"

enum { UNKNOWN = HF_NONE - 1 };

/*
 * A prototype belongs to the realm of its constructor, and not to that of its own prototype. In
 * `class Db extends EventEmitter`, Db.prototype is the test's although its base is Node's.
 */
static uint32_t constructor_or_prototype(const hf_graph *graph, uint32_t node)
{
    uint32_t constructor = hf_follow(graph, node, HF_EDGE_PROPERTY, HF_WORD_CONSTRUCTOR);
    return constructor != HF_NONE ? constructor
                                  : hf_follow(graph, node, HF_EDGE_PROPERTY, HF_WORD_PROTO);
}

/* The next node on the way to the node's realm, or HF_NONE. */
static uint32_t towards_realm(const hf_program *program, uint32_t node)
{
    const hf_graph *graph = program->graph;
    if (program->roles[node] == HF_ROLE_SCOPE)
        return hf_field(graph, node, HF_WORD_PREVIOUS);
    if (graph->type[node] == HF_NODE_CLOSURE) {
        uint32_t scope = hf_field(graph, node, HF_WORD_CONTEXT);
        return scope != HF_NONE ? scope : hf_field(graph, node, HF_WORD_BOUND_FUNCTION);
    }
    return graph->type[node] == HF_NODE_OBJECT ? constructor_or_prototype(graph, node) : HF_NONE;
}

/* Per node: its realm's number in `realms`, or HF_NONE. */
static uint32_t *realm_of_each(const hf_program *program, const hf_indexes *realms)
{
    uint32_t count = program->graph->node_count;
    uint32_t *realm_of = HF_NEW(uint32_t, count);
    for (uint32_t node = 0; node < count; node++)
        realm_of[node] = UNKNOWN;
    for (uint32_t i = 0; i < realms->count; i++)
        realm_of[realms->items[i]] = i;
    hf_indexes way = {0};
    for (uint32_t node = 0; node < count; node++) {
        uint32_t at = node;
        for (; at != HF_NONE && realm_of[at] == UNKNOWN; at = towards_realm(program, at)) {
            realm_of[at] = HF_NONE; /* which ends a walk in a circle */
            HF_PUSH(&way, at);
        }
        for (; way.count; way.count--)
            realm_of[HF_LAST(&way)] = at == HF_NONE ? HF_NONE : realm_of[at];
    }
    hf_free(way.items);
    return realm_of;
}

/* Node's built-in modules are loaded once, in its own realm, whichever realm asks for them. */
static uint32_t realm_of_node_itself(const hf_program *program, const uint32_t *realm_of)
{
    for (size_t i = 0; i < program->anchors.count; i++) {
        hf_anchor anchor = program->anchors.items[i];
        if (anchor.type == HF_ANCHOR_MODULE && realm_of[anchor.node] != HF_NONE &&
            hf_node_word(program->graph, anchor.node) != HF_WORD_MODULE)
            return realm_of[anchor.node];
    }
    return HF_NONE;
}

hf_family hf_find_realms(const hf_program *program)
{
    const hf_graph *graph = program->graph;
    hf_family family = {.has_realms = true};
    for (uint32_t node = 0; program->host == HF_ORIGIN_NODE && node < graph->node_count; node++)
        if (program->roles[node] == HF_ROLE_REALM)
            HF_PUSH(&family.marks, node);
    uint32_t own = HF_NONE;
    if (family.marks.count > 1) {
        family.generation_of = realm_of_each(program, &family.marks);
        own = realm_of_node_itself(program, family.generation_of);
    }
    if (own == HF_NONE) {
        hf_family_clear(&family);
        return family;
    }
    /* Node's own realm is not a generation. Remove it, and give its number to the last realm. */
    family.count = (uint32_t)--family.marks.count;
    family.marks.items[own] = family.marks.items[family.count];
    for (uint32_t *at = family.generation_of; at < family.generation_of + graph->node_count; at++)
        if (*at == own || *at == family.count)
            *at = *at == own ? HF_NONE : own;
    return family;
}
