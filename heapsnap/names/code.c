/*
 * The names that compiled code refers to. Only the constants of bytecode count: inline caches and
 * optimized code also keep the keys that `users[name]` has met.
 */
#include "heapsnap/names/evidence.h"

#include "base/bits.h"

typedef struct {
    const hf_graph *graph;
    hf_map *names;
    hf_bits *noted;   /* per string */
    hf_bits *visited; /* per node */
    hf_indexes pending;
} search;

static void note(search *s, uint32_t string)
{
    if (!hf_bits_claim(s->noted, string))
        return;
    hf_text text = hf_graph_string(s->graph, string);
    hf_add_name(s->names, text);
    hf_add_ids_in_text(s->names, text);
}

static void note_string(search *s, uint32_t node)
{
    if (node != HF_NONE && s->graph->type[node] == HF_NODE_STRING)
        note(s, s->graph->name[node]);
}

static void enqueue(search *s, uint32_t node)
{
    if (hf_bits_claim(s->visited, node))
        HF_PUSH(&s->pending, node);
}

static bool is_engines(const hf_graph *graph, uint32_t node)
{
    uint16_t type = graph->type[node];
    return type == HF_NODE_CODE || type == HF_NODE_HIDDEN || type == HF_NODE_STORAGE ||
           type == HF_NODE_SHAPE ||
           (type == HF_NODE_NATIVE && hf_text_starts(hf_node_text(graph, node), "system"));
}

/* A literal's description has constants of its own. An inner function has its own bytecode. */
static bool is_part_of_constants(const hf_graph *graph, uint32_t edge)
{
    uint32_t node = hf_edge_to(graph, edge);
    return hf_edge_type_of(graph, edge) != HF_EDGE_WEAK &&
           hf_edge_word(graph, edge) != HF_WORD_SHAPE && is_engines(graph, node) &&
           hf_field(graph, node, HF_WORD_NAME_OR_SCOPE_INFO) == HF_NONE &&
           hf_script_of_shared(graph, node) == HF_NONE;
}

static void note_constants(search *s)
{
    const hf_graph *graph = s->graph;
    while (s->pending.count) {
        uint32_t node = s->pending.items[--s->pending.count];
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t target = hf_edge_to(graph, edge);
            note_string(s, target);
            if (!hf_bits_has(s->visited, target) && is_part_of_constants(graph, edge))
                enqueue(s, target);
        }
    }
}

/* In `window.state = {users: {alice: …}}`, `state` is evidence and the literal's keys are not. */
static void note_without_literals(search *s, uint32_t bytecode)
{
    hf_bits_add(s->visited, bytecode);
    HF_FOR_EDGES (edge, s->graph, bytecode)
        if (is_part_of_constants(s->graph, edge))
            HF_FOR_EDGES (constant, s->graph, hf_edge_to(s->graph, edge))
                note_string(s, hf_edge_to(s->graph, constant));
}

static void note_function(search *s, uint32_t shared)
{
    const hf_graph *graph = s->graph;
    note_string(s, hf_field(graph, shared, HF_WORD_NAME_OR_SCOPE_INFO));
    uint32_t script = hf_script_of_shared(graph, shared);
    if (script == HF_NONE)
        return;
    HF_FOR_EDGES (edge, graph, shared)
        if (hf_node_word(graph, hf_edge_to(graph, edge)) == HF_WORD_BYTECODE &&
            hf_script_may_embed_data(graph, script))
            note_without_literals(s, hf_edge_to(graph, edge));
}

static bool is_runtimes_function(const hf_graph *graph, uint32_t closure)
{
    uint32_t shared = hf_field(graph, closure, HF_WORD_SHARED);
    uint32_t script = hf_script_of_shared(graph, shared);
    return shared != HF_NONE &&
           (script == HF_NONE ||
            hf_text_starts(hf_without_system_prefix(hf_node_text(graph, script)), "node:"));
}

/* The runtime's globals: objects under their own names, as `Math` is, and its getters. */
static void note_globals(search *s, uint32_t realm)
{
    uint32_t global = hf_field(s->graph, realm, HF_WORD_GLOBAL_OBJECT);
    global = global != HF_NONE ? global : hf_field(s->graph, realm, HF_WORD_EXTENSION);
    if (global == HF_NONE)
        return;
    HF_FOR_EDGES (edge, s->graph, global) {
        uint32_t value = hf_edge_to(s->graph, edge);
        hf_text name = hf_edge_text(s->graph, edge);
        if (hf_edge_type_of(s->graph, edge) != HF_EDGE_PROPERTY)
            continue;
        if (hf_text_consume(&name, "get ") ? is_runtimes_function(s->graph, value)
                                           : s->graph->type[value] == HF_NODE_OBJECT &&
                                                 hf_text_equal(hf_node_text(s->graph, value), name))
            hf_add_name(s->names, name);
    }
}

bool hf_add_names_in_code(hf_map *names, const hf_graph *graph)
{
    search s = {graph,
                names,
                hf_bits_new(hf_strings_count(&graph->strings)),
                hf_bits_new(graph->node_count),
                {0}};
    hf_indexes tables = {0};
    bool has_bytecode = false;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint16_t type = graph->type[node];
        if (type == HF_NODE_CLOSURE) /* V8 gives it its source's name, and never a computed one */
            note(&s, graph->name[node]);
        if (type != HF_NODE_CODE && type != HF_NODE_HIDDEN && type != HF_NODE_NATIVE)
            continue;
        hf_word word = hf_node_word(graph, node);
        has_bytecode |= word == HF_WORD_BYTECODE;
        if (word == HF_WORD_BYTECODE || word == HF_WORD_SCOPE_NAMES || word == HF_WORD_UNCOMPILED)
            HF_PUSH(&tables, node);
        else if (word == HF_WORD_PRIVATE_SYMBOL)
            note_string(&s, hf_field(graph, node, HF_WORD_NAME));
        else if (word == HF_WORD_REALM || word == HF_WORD_NAMED_REALM)
            note_globals(&s, node);
        else if (type == HF_NODE_CODE)
            note_function(&s, node);
    }
    for (size_t i = 0; i < tables.count; i++)
        enqueue(&s, tables.items[i]);
    note_constants(&s);
    hf_free(tables.items);
    hf_free(s.pending.items);
    hf_free(s.visited);
    hf_free(s.noted);
    return has_bytecode;
}
