/* Gathers what a heap knows of each scope, and gives its variables their original names. */
#include "heapsnap/remap/remapper.h"

enum { DEEPEST_SCOPE = 256 };

static bool is_scope(const hf_remapper *r, uint32_t node)
{
    if (node == HF_NONE || hf_is_remapped(r, r->graph->name[node]) ||
        hf_node_is_string(r->graph, node))
        return false;
    hf_word word = hf_node_word(r->graph, node);
    return word == HF_WORD_SCOPE || word == HF_WORD_NUMBERED_SCOPE;
}

static uint32_t scope_key(const hf_graph *graph, uint32_t node)
{
    uint32_t info = hf_field(graph, node, HF_WORD_SCOPE_INFO);
    return info == HF_NONE ? node : info;
}

static uint32_t add_instance(hf_remapper *r, uint32_t node, hf_position user)
{
    const hf_graph *graph = r->graph;
    uint32_t key = scope_key(graph, node);
    uint64_t *number = hf_map_slot(&r->scope_numbers, key);
    if (*number == HF_MAP_ABSENT) {
        *number = r->scopes.count;
        HF_PUSH(&r->scopes, (hf_source_scope){key, user, user,
                                              .outer_node = hf_field(graph, node, HF_WORD_PREVIOUS),
                                              .block = HF_NONE});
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
    for (int depth = 0; depth < DEEPEST_SCOPE && is_scope(r, node); depth++) {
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

static void restore_scope(hf_remapper *r, hf_source_scope *s, uint32_t outer_block)
{
    /* Only a function's scope has a creator. That of a loop may be in its outer scope's block. */
    uint32_t creator = hf_map_index(&r->creators, s->key);
    hf_scope_clues clues = {s->first, s->last, creator == HF_NONE ? HF_NONE : outer_block};
    hf_variable *variables = HF_NEW_ZEROED(hf_variable, s->names.count);
    for (size_t i = 0; i < s->names.count; i++)
        variables[i].name = hf_graph_string(r->graph, s->names.items[i]);
    uint32_t block = hf_restore_variables(variables, s->names.count, r->script, clues);
    for (size_t i = 0; i < s->names.count; i++)
        if (variables[i].original.length &&
            !hf_text_equal(variables[i].original, variables[i].name))
            hf_map_put(&r->variables, hf_pair(s->key, s->names.items[i]),
                       hf_remap_string(r, variables[i].original));
    for (size_t i = 0; block != HF_NONE && i < s->names.count; i++) {
        if (!variables[i].original.length || variables[i].origin.source == HF_NONE)
            continue;
        hf_site site = hf_site_of_origin(r, variables[i].origin);
        uint32_t name = hf_map_index(&r->variables, hf_pair(s->key, s->names.items[i]));
        hf_map_put(&r->graph->declarations, hf_pair(s->key, name), r->graph->sites.count);
        HF_PUSH(&r->graph->sites, site);
    }
    const hf_outline *outline = &r->script->outline;
    if (block != HF_NONE) /* its function may have no closure left */
        hf_rename_shared(r, creator,
                         hf_token_position(outline, outline->blocks.items[block].start));
    s->block = block == HF_NONE ? outer_block : block;
    hf_free(variables);
}

/* From the outside in, since an outer scope's place narrows that of an inner one. */
static void restore_chain(hf_remapper *r, uint32_t number)
{
    uint32_t chain[DEEPEST_SCOPE];
    size_t count = 0;
    for (; number != HF_NONE && !r->scopes.items[number].is_done && count < DEEPEST_SCOPE;
         count++) {
        hf_source_scope *s = &r->scopes.items[number];
        s->is_done = true;
        chain[count] = number;
        number = (uint32_t)(hf_map_get(&r->instances, s->outer_node) >> 32);
    }
    uint32_t block = number == HF_NONE ? HF_NONE : r->scopes.items[number].block;
    while (count--) {
        restore_scope(r, &r->scopes.items[chain[count]], block);
        block = r->scopes.items[chain[count]].block;
    }
}

void hf_restore_scopes(hf_remapper *r, const hf_indexes *nodes)
{
    const hf_graph *graph = r->graph;
    for (size_t i = 0; i < nodes->count; i++) {
        uint32_t closure = nodes->items[i];
        if (graph->type[closure] == HF_NODE_CLOSURE)
            note_user(r, hf_field(graph, closure, HF_WORD_CONTEXT),
                      hf_position_of_site(graph, graph->site[closure]));
    }
    for (uint32_t i = 0; i < r->scopes.count; i++)
        restore_chain(r, i);
    for (size_t i = 0; i < r->scopes.count; i++)
        hf_free(r->scopes.items[i].names.items);
    r->scopes.count = 0;
    hf_map_clear(&r->scope_numbers);
    hf_map_clear(&r->instances);
}

void hf_rename_variables(hf_remapper *r)
{
    hf_graph *graph = r->graph;
    for (uint32_t node = 0; r->variables.count && node < graph->node_count; node++) {
        if (!is_scope(r, node))
            continue;
        uint32_t key = scope_key(graph, node);
        HF_FOR_EDGES (edge, graph, node) {
            uint32_t name = hf_map_index(&r->variables, hf_pair(key, graph->edge_name[edge]));
            if (hf_edge_type_of(graph, edge) == HF_EDGE_VARIABLE && name != HF_NONE)
                graph->edge_name[edge] = name;
        }
    }
}

uint32_t hf_declaration_site(const hf_graph *graph, uint32_t scope, hf_text name)
{
    HF_FOR_EDGES (edge, graph, scope)
        if (hf_edge_type_of(graph, edge) == HF_EDGE_VARIABLE &&
            hf_text_equal(hf_edge_text(graph, edge), name))
            return hf_map_index(&graph->declarations,
                                hf_pair(scope_key(graph, scope), graph->edge_name[edge]));
    return HF_NONE;
}
