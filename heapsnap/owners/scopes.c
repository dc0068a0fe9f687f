#include "heapsnap/owners/scopes.h"

typedef struct {
    const hf_graph *graph;
    const uint8_t *roles;
    hf_scopes out;
    hf_bits *used;
} finder;

static bool is_scope(const finder *f, uint32_t node)
{
    return node != HF_NONE && f->roles[node] == HF_ROLE_SCOPE;
}

static void note_use(finder *f, uint32_t scope)
{
    if (!hf_bits_claim(f->used, scope))
        hf_bits_add(f->out.shared, scope);
}

/* Named before anonymous, then in source order: the choice must not depend on addresses. */
static uint64_t precedence(const hf_graph *graph, uint32_t closure)
{
    hf_location location = graph->locations.items[graph->location[closure]];
    uint64_t anonymous = hf_node_word(graph, closure) == HF_WORD_EMPTY;
    return anonymous << 63 | hf_pair(location.line, location.column);
}

static void note_closure(finder *f, uint32_t closure, uint32_t scope)
{
    if (!is_scope(f, scope))
        return;
    note_use(f, scope);
    uint32_t *known = &f->out.closure[scope];
    if (closure != HF_NONE && f->graph->location[closure] != HF_NONE &&
        (*known == HF_NONE || precedence(f->graph, closure) < precedence(f->graph, *known)))
        *known = closure;
}

static void note_scope(finder *f, uint32_t scope, hf_indexes *inner)
{
    uint32_t info = hf_field(f->graph, scope, HF_WORD_SCOPE_INFO);
    uint32_t outer = hf_field(f->graph, scope, HF_WORD_PREVIOUS);
    if (info != HF_NONE)
        hf_map_add(&f->out.instances, info, 1);
    if (is_scope(f, outer)) {
        note_use(f, outer);
        HF_PUSH(inner, scope);
        HF_PUSH(inner, outer);
    } else if (outer != HF_NONE && f->roles[outer] == HF_ROLE_REALM) {
        HF_PUSH(&f->out.outermost, scope);
    }
}

/* A scope that only inner scopes use takes one of their closures. */
static void pass_closures_outward(finder *f, const hf_indexes *inner_and_outer)
{
    for (size_t i = 0; i < inner_and_outer->count; i += 2) {
        uint32_t closure = f->out.closure[inner_and_outer->items[i]];
        for (uint32_t outer = inner_and_outer->items[i + 1];
             closure != HF_NONE && is_scope(f, outer) && f->out.closure[outer] == HF_NONE;
             outer = hf_field(f->graph, outer, HF_WORD_PREVIOUS))
            f->out.closure[outer] = closure;
    }
}

hf_scopes hf_find_scopes(const hf_graph *graph, const uint8_t *roles)
{
    uint32_t count = graph->node_count;
    finder f = {graph,
                roles,
                {.closure = hf_new_indexes(count), .shared = hf_bits_new(count)},
                hf_bits_new(count)};
    hf_indexes inner_and_outer = {0};
    for (uint32_t node = 0; node < count; node++) {
        if (graph->type[node] == HF_NODE_CLOSURE) {
            note_closure(&f, node, hf_field(graph, node, HF_WORD_CONTEXT));
        } else if (roles[node] == HF_ROLE_SCOPE) {
            note_scope(&f, node, &inner_and_outer);
        } else if (roles[node] == HF_ROLE_CODE) {
            uint32_t info = hf_field(graph, node, HF_WORD_NAME_OR_SCOPE_INFO);
            if (info != HF_NONE && graph->type[info] != HF_NODE_STRING)
                hf_map_put(&f.out.creators, info, node);
        } else if (hf_is_generator(graph, node)) {
            note_closure(&f, hf_field(graph, node, HF_WORD_FUNCTION),
                         hf_field(graph, node, HF_WORD_CONTEXT));
        }
    }
    pass_closures_outward(&f, &inner_and_outer);
    hf_free(inner_and_outer.items);
    hf_free(f.used);
    return f.out;
}

void hf_scopes_clear(hf_scopes *scopes)
{
    hf_free(scopes->closure);
    hf_free(scopes->shared);
    hf_free(scopes->outermost.items);
    hf_map_clear(&scopes->instances);
    hf_map_clear(&scopes->creators);
    hf_map_clear(&scopes->finished_realms);
}

static bool is_in_finished_realm(const hf_scopes *scopes, const hf_graph *graph, uint32_t scope)
{
    enum { DEEPEST = 64 };
    for (int up = 0; scopes->finished_realms.count && scope != HF_NONE && up < DEEPEST; up++) {
        scope = hf_field(graph, scope, HF_WORD_PREVIOUS);
        if (hf_map_has(&scopes->finished_realms, scope))
            return true;
    }
    return false;
}

bool hf_scope_is_single(const hf_scopes *scopes, const hf_graph *graph, uint32_t scope)
{
    return hf_map_get(&scopes->instances, hf_field(graph, scope, HF_WORD_SCOPE_INFO)) == 1 &&
           !is_in_finished_realm(scopes, graph, scope);
}

uint32_t hf_scope_name(const hf_scopes *scopes, const hf_graph *graph, uint32_t scope)
{
    uint32_t creator = hf_map_index(&scopes->creators, hf_field(graph, scope, HF_WORD_SCOPE_INFO));
    if (creator != HF_NONE && hf_function_name(hf_node_text(graph, creator)).length)
        return graph->name[creator];
    uint32_t closure = scopes->closure[scope];
    bool named = closure != HF_NONE && hf_node_word(graph, closure) != HF_WORD_EMPTY;
    return named ? graph->name[closure] : HF_NONE;
}
