/* Gathers what a heap knows of each scope, and gives its variables their original names. */
#include "heapsnap/remap/remapper.h"

#include "heapsnap/owners/bundles.h"

static bool is_scope(const hf_remapper *r, uint32_t node)
{
    if (node == HF_NONE || hf_is_remapped(r, r->graph->name[node]) ||
        hf_node_is_string(r->graph, node))
        return false;
    hf_word word = hf_node_word(r->graph, node);
    return word == HF_WORD_SCOPE || word == HF_WORD_NUMBERED_SCOPE;
}

static uint32_t add_instance(hf_remapper *r, uint32_t node, hf_position user)
{
    const hf_graph *graph = r->graph;
    uint32_t key = hf_scope_key(graph, node);
    uint64_t *number = hf_map_slot(&r->scope_numbers, key);
    if (*number == HF_MAP_ABSENT) {
        *number = r->scopes.count;
        HF_PUSH(&r->scopes,
                (hf_source_scope){key, user, user, .node = node,
                                  .outer_node = hf_field(graph, node, HF_WORD_PREVIOUS)});
    }
    HF_FOR_EDGES (edge, graph, node) {
        uint32_t name = graph->edge_name[edge];
        if (hf_edge_type_of(graph, edge) == HF_EDGE_VARIABLE &&
            !hf_map_has(&r->variables, hf_pair(key, name))) {
            hf_map_put(&r->variables, hf_pair(key, name), name);
            HF_PUSH(&r->scopes.items[*number].names, name);
        }
    }
    return (uint32_t)*number;
}

/* A function is inside its scope and all those around it. */
static void note_user(hf_remapper *r, uint32_t node, hf_position user)
{
    for (int depth = 0; depth < HF_DEEPEST_SCOPE && is_scope(r, node); depth++) {
        uint64_t *instance = hf_map_slot(&r->instances, node);
        bool is_new = *instance == HF_MAP_ABSENT;
        if (is_new)
            *instance =
                hf_pair(add_instance(r, node, user), hf_field(r->graph, node, HF_WORD_PREVIOUS));
        hf_source_scope *s = &r->scopes.items[*instance >> 32];
        if (hf_position_key(user) < hf_position_key(s->first))
            s->first = user;
        else if (hf_position_key(user) > hf_position_key(s->last))
            s->last = user;
        else if (!is_new)
            return;
        node = (uint32_t)*instance;
    }
}

static uint32_t add_declaration(hf_remapper *r, hf_original origin)
{
    hf_location location = hf_location_of_origin(r, origin);
    HF_PUSH(&r->graph->locations, location);
    return (uint32_t)r->graph->locations.count - 1;
}

/* Two files of a bundle may each have a `cache`. They get different strings, to be told apart. */
static void keep_variable(hf_remapper *r, uint32_t key, uint32_t name, hf_variable variable)
{
    if (variable.original.length && !hf_text_equal(variable.original, variable.name)) {
        uint32_t original = hf_remap_string(r, variable.original);
        if (hf_map_has(&r->graph->declarations, hf_pair(key, original)))
            original = hf_strings_count(&r->graph->strings) +
                       hf_strings_append(&r->added, variable.original);
        hf_map_put(&r->variables, hf_pair(key, name), original);
        name = original;
    }
    if (variable.origin.source != HF_NONE)
        hf_map_put(&r->graph->declarations, hf_pair(key, name),
                   add_declaration(r, variable.origin));
}

static void restore_scope(hf_remapper *r, hf_source_scope *s, const hf_source_scope *outer)
{
    uint32_t creator = hf_map_index(&r->creators, s->key); /* only a function's scope has one */
    hf_scope_clues clues = {s->first, s->last, outer ? outer->lexical : HF_NONE,
                            outer ? outer->is_certain : !is_scope(r, s->outer_node),
                            creator != HF_NONE};
    hf_variable *variables = HF_NEW_ZEROED(hf_variable, s->names.count);
    for (size_t i = 0; i < s->names.count; i++)
        variables[i].name = hf_graph_string(r->graph, s->names.items[i]);
    uint32_t lexical = hf_restore_variables(variables, s->names.count, r->script, clues);
    for (size_t i = 0; i < s->names.count; i++)
        keep_variable(r, s->key, s->names.items[i], variables[i]);
    hf_free(variables);
    s->is_certain = lexical != HF_NONE;
    s->lexical = s->is_certain ? lexical : clues.outer;
    if (!s->is_certain)
        return;
    if (hf_is_top_level(r->script, lexical))
        HF_PUSH(&r->graph->top_levels, s->node);
    else if (!outer)
        hf_map_put(&r->graph->calls, s->node, 1);
    /* Its function may have no closure left. */
    hf_rename_shared(
        r, creator,
        hf_token_position(&r->script->outline, r->script->bindings.scopes.items[lexical].start));
}

/* From the outside in, since an outer scope's place narrows that of an inner one. */
static void restore_chain(hf_remapper *r, uint32_t number)
{
    uint32_t chain[HF_DEEPEST_SCOPE];
    size_t count = 0;
    for (; number != HF_NONE && !r->scopes.items[number].is_done && count < HF_DEEPEST_SCOPE;
         count++) {
        hf_source_scope *s = &r->scopes.items[number];
        s->is_done = true;
        chain[count] = number;
        number = (uint32_t)(hf_map_get(&r->instances, s->outer_node) >> 32);
    }
    for (; count--; number = chain[count])
        restore_scope(r, &r->scopes.items[chain[count]],
                      number == HF_NONE ? NULL : &r->scopes.items[number]);
}

void hf_restore_scopes(hf_remapper *r, const hf_indexes *nodes)
{
    const hf_graph *graph = r->graph;
    for (size_t i = 0; i < nodes->count; i++) {
        uint32_t closure = nodes->items[i];
        if (graph->type[closure] == HF_NODE_CLOSURE)
            note_user(r, hf_field(graph, closure, HF_WORD_CONTEXT),
                      hf_position_of_location(graph, graph->location[closure]));
    }
    for (uint32_t i = 0; i < r->scopes.count; i++)
        restore_chain(r, i);
    for (size_t i = 0; i < r->scopes.count; i++)
        hf_free(r->scopes.items[i].names.items);
    r->scopes.count = 0;
    hf_map_clear(&r->scope_numbers);
    hf_map_clear(&r->instances);
}

void hf_restore_module_exports(hf_remapper *r, hf_text path)
{
    hf_variables exported = hf_restore_exports(r->script);
    for (size_t i = 0; i < exported.count; i++) {
        hf_variable variable = exported.items[i];
        if (variable.origin.source != HF_NONE)
            hf_map_put(&r->graph->exports, hf_export_key(path, variable.name),
                       hf_pair(hf_remap_string(r, variable.original),
                               add_declaration(r, variable.origin)));
    }
    hf_free(exported.items);
}

void hf_rename_variables(hf_remapper *r)
{
    hf_graph *graph = r->graph;
    for (uint32_t node = 0; r->variables.count && node < graph->node_count; node++) {
        if (!is_scope(r, node))
            continue;
        uint32_t key = hf_scope_key(graph, node);
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t name = hf_map_index(&r->variables, hf_pair(key, graph->edge_name[edge]));
            if (hf_edge_type_of(graph, edge) != HF_EDGE_VARIABLE || name == HF_NONE ||
                name == graph->edge_name[edge])
                continue;
            hf_map_put(&graph->generated_names, hf_pair(key, name), graph->edge_name[edge]);
            graph->edge_name[edge] = name;
        }
    }
}
