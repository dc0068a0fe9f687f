#include "heapsnap/source/writers.h"

/* More candidates than this say nothing, and checking each takes a pass over its script. */
enum { MOST_CANDIDATES = 64, LONGEST_PROTOTYPE_CHAIN = 12 };

hf_spot hf_declaration_of(hf_sources *sources, uint32_t closure, hf_text name, bool is_local)
{
    hf_spot spot = hf_spot_of_node(sources, closure);
    if (spot.token == HF_NONE)
        return spot;
    hf_syntax code = hf_script_syntax(sources, spot.script);
    uint32_t block = code.outline->tokens.items[spot.token].block;
    if (is_local && block) /* from the end of its body, all of its variables are in sight */
        spot.token = code.outline->blocks.items[block].end - 2;
    spot.token = hf_find_variable(code, spot.token, name);
    return spot;
}

hf_spot hf_namesake_in_file(hf_sources *sources, hf_spot declaration, hf_text name, hf_text path)
{
    if (declaration.token == HF_NONE || !hf_script_is_bundle(sources, declaration.script) ||
        hf_text_equal(hf_line_of_spot(sources, declaration).path, path))
        return declaration;
    hf_syntax code = hf_script_syntax(sources, declaration.script);
    uint32_t number = code.outline->tokens.items[declaration.token].block;
    hf_block block = code.outline->blocks.items[number];
    for (hf_spot at = {declaration.script, block.start}; at.token < block.end; at.token++)
        if (code.outline->tokens.items[at.token].block == number &&
            hf_token_spells(code, at.token, name) && hf_token_declares(code.outline, at.token) &&
            hf_text_equal(hf_line_of_spot(sources, at).path, path))
            return at;
    return HF_NO_SPOT;
}

hf_spot hf_field_of(hf_sources *sources, uint32_t instance, hf_text name)
{
    hf_spot spot = hf_spot_of_node(sources, instance);
    if (spot.token == HF_NONE)
        return spot;
    hf_syntax code = hf_script_syntax(sources, spot.script);
    uint32_t block = code.outline->tokens.items[spot.token].block;
    spot.token = block ? hf_find_field(code, block, name) : HF_NONE;
    return spot;
}

static void add_spots(hf_spots *out, uint32_t script, hf_indexes *tokens)
{
    for (size_t i = 0; i < tokens->count; i++) {
        bool is_known = false;
        for (size_t j = 0; j < out->count; j++)
            is_known |= out->items[j].script == script && out->items[j].token == tokens->items[i];
        if (!is_known && out->count < MOST_CANDIDATES)
            HF_PUSH(out, (hf_spot){script, tokens->items[i]});
    }
    tokens->count = 0;
}

static bool is_in_package(hf_text path, hf_text package)
{
    return hf_kind_of_script(path) != HF_KIND_RUNTIME_CODE &&
           hf_text_equal(hf_package_in_path(path), package);
}

static bool is_bare(const hf_outline *outline, uint32_t token, hf_text name)
{
    return hf_text_equal(hf_token_text(outline, token), name) &&
           !hf_token_is(outline, token - 1, ".");
}

/* Whether the word is an import, or a variable that is given a `require`. */
static bool is_imported(hf_syntax code, uint32_t token)
{
    const hf_outline *outline = code.outline;
    uint32_t declaration =
        hf_find_variable((hf_syntax){outline, NULL}, token, hf_token_text(outline, token));
    if (declaration == HF_NONE)
        return hf_token_has_type(outline, token, HF_TOKEN_WORD) &&
               !hf_token_is(outline, token, "this") && !hf_token_is(outline, token - 1, ".");
    uint32_t pattern = hf_bracket_around(outline, declaration);
    if (!hf_token_is(outline, declaration + 1, "=") && hf_token_is(outline, pattern, "{"))
        declaration = outline->tokens.items[pattern].partner;
    return hf_token_is(outline, declaration + 1, "=") &&
           hf_token_is(outline, declaration + 2, "require");
}

static void add_importers_writes(hf_spots *out, hf_sources *sources, uint32_t script, hf_text name,
                                 hf_write_shape shape)
{
    hf_syntax code = hf_script_syntax(sources, script);
    hf_indexes writes = {0};
    for (uint32_t at = 0; code.outline && at < code.outline->tokens.count; at++) {
        if (!hf_text_equal(hf_token_text(code.outline, at), name))
            continue;
        hf_find_writes_at(&writes, code.outline, at, shape);
        if (writes.count && is_imported(code, hf_token_is(code.outline, at - 1, ".") ? at - 2 : at))
            add_spots(out, script, &writes);
        writes.count = 0;
    }
    hf_free(writes.items);
}

/* `export const a`, `export { a }`, `exports.a = a` or `module.exports = { a }`. */
static bool is_export(const hf_outline *outline, uint32_t token)
{
    if (hf_token_is(outline, token - 2, "export") || hf_token_is(outline, token - 4, "exports"))
        return true;
    if (!hf_is_listed(hf_token_text(outline, token + 1), " , } as "))
        return false;
    uint32_t list = hf_bracket_around(outline, token);
    return hf_token_is(outline, list - 1, "export") || hf_token_is(outline, list - 2, "exports");
}

void hf_find_variable_writers(hf_spots *out, hf_sources *sources, hf_spot declaration,
                              hf_write_shape shape)
{
    const hf_outline *outline = hf_script_syntax(sources, declaration.script).outline;
    hf_text name = hf_token_text(outline, declaration.token);
    hf_block block = outline->blocks.items[outline->tokens.items[declaration.token].block];
    hf_indexes writes = {0};
    bool is_exported = false;
    size_t tried = 0;
    for (uint32_t at = block.start; at < block.end && tried <= MOST_CANDIDATES; at++) {
        if (!is_bare(outline, at, name))
            continue;
        is_exported |= block.parent == HF_NONE && name.length > 1 && is_export(outline, at);
        hf_find_writes_at(&writes, outline, at, shape);
        tried += writes.count > 0;
        if (writes.count &&
            hf_find_variable((hf_syntax){outline, NULL}, at, name) == declaration.token)
            add_spots(out, declaration.script, &writes);
        writes.count = 0;
    }
    hf_free(writes.items);
    hf_text package = hf_package_in_path(hf_script_url(sources, declaration.script));
    for (uint32_t script = 0; is_exported && script < hf_script_count(sources); script++)
        if (script != declaration.script &&
            is_in_package(hf_script_url(sources, script), package) &&
            hf_script_mentions(sources, script, name))
            add_importers_writes(out, sources, script, name, shape);
    if (tried > MOST_CANDIDATES)
        out->count = 0;
    hf_drop_idle(out, sources);
}

typedef struct {
    hf_sources *sources;
    hf_field_query field;
    hf_write_shape shape;
    hf_map own_blocks; /* by script and block: the owner's methods and classes */
    hf_spots own, foreign;
} field_search;

static void note_method(field_search *s, uint32_t function)
{
    uint32_t script = hf_script_of_node(s->sources, function);
    if (script == HF_NONE)
        return;
    if (!hf_map_has(&s->own_blocks, hf_pair(script, HF_NONE)))
        hf_map_put(&s->own_blocks, hf_pair(script, HF_NONE),
                   hf_script_mentions(s->sources, script, s->field.name));
    if (!hf_map_get(&s->own_blocks, hf_pair(script, HF_NONE)))
        return;
    hf_spot spot = hf_spot_of_node(s->sources, function);
    if (spot.token == HF_NONE)
        return;
    const hf_outline *outline = hf_script_syntax(s->sources, script).outline;
    uint32_t block = outline->tokens.items[spot.token].block;
    uint32_t parent = outline->blocks.items[block].parent;
    if (parent != HF_NONE)
        hf_map_put(
            &s->own_blocks,
            hf_pair(script, outline->blocks.items[parent].class_body == HF_NONE ? block : parent),
            1);
}

static void note_methods(field_search *s, const hf_graph *graph)
{
    enum { MOST_PROPERTIES = 500 };
    uint32_t object = s->field.owner;
    note_method(s, object);
    for (int depth = 0; object != HF_NONE && depth < LONGEST_PROTOTYPE_CHAIN; depth++) {
        HF_FOR_EDGES (edge, graph, object)
            if (edge - graph->first_edge[object] < MOST_PROPERTIES &&
                hf_edge_type_of(graph, edge) == HF_EDGE_PROPERTY &&
                graph->type[hf_edge_to(graph, edge)] == HF_NODE_CLOSURE)
                note_method(s, hf_edge_to(graph, edge));
        object = hf_follow(graph, object, HF_EDGE_PROPERTY, HF_WORD_PROTO);
    }
}

static bool is_in_own_method(const field_search *s, const hf_outline *outline, hf_spot spot)
{
    for (uint32_t block = outline->tokens.items[spot.token].block; block != HF_NONE;
         block = outline->blocks.items[block].parent)
        if (hf_map_has(&s->own_blocks, hf_pair(spot.script, block)))
            return true;
    return false;
}

/* Whether `this` may be the owner: in its file and in no class, as in `helper.call(this)`. */
static bool may_be_owners(const field_search *s, const hf_outline *outline, hf_spot spot)
{
    for (uint32_t block = outline->tokens.items[spot.token].block; block != HF_NONE;
         block = outline->blocks.items[block].parent)
        if (outline->blocks.items[block].class_body != HF_NONE)
            return false;
    return spot.script == hf_script_of_node(s->sources, s->field.owner) &&
           !hf_script_is_bundle(s->sources, spot.script);
}

/* The last token of `.name`, `[kName]`, or the `name` of `const { name } = this`; else HF_NONE. */
static uint32_t end_of_mention(const field_search *s, const hf_outline *outline, uint32_t token)
{
    if (s->field.is_symbol)
        return hf_token_is(outline, token - 1, "[") && hf_token_is(outline, token + 1, "]")
                   ? token + 1
                   : HF_NONE;
    return hf_token_is(outline, token - 1, ".") ? token : HF_NONE;
}

static bool is_taken_from_this(const hf_outline *outline, uint32_t token)
{
    if (!hf_is_listed(hf_token_text(outline, token + 1), " , } "))
        return false;
    uint32_t pattern = hf_bracket_around(outline, token);
    uint32_t end = hf_token_is(outline, pattern, "{") ? outline->tokens.items[pattern].partner : 0;
    return end && hf_token_is(outline, end + 1, "=") && hf_token_is(outline, end + 2, "this") &&
           !hf_token_is(outline, end + 3, ".");
}

static void search_script(field_search *s, uint32_t script)
{
    const hf_outline *outline = hf_script_syntax(s->sources, script).outline;
    hf_indexes writes = {0};
    for (uint32_t at = 0; outline && at < outline->tokens.count; at++) {
        if (!hf_text_equal(hf_token_text(outline, at), s->field.name))
            continue;
        hf_spot spot = {script, at};
        uint32_t end = end_of_mention(s, outline, at);
        bool is_own = is_in_own_method(s, outline, spot);
        if (end == HF_NONE) {
            if (is_own && is_taken_from_this(outline, at))
                hf_find_variable_writers(&s->own, s->sources, spot, s->shape);
            continue;
        }
        hf_find_writes_at(&writes, outline, end, s->shape);
        if (writes.count && is_own)
            add_spots(&s->own, script, &writes);
        else if (writes.count &&
                 (!hf_token_is(outline, at - 2, "this") || may_be_owners(s, outline, spot)) &&
                 is_in_package(hf_line_of_spot(s->sources, spot).path, s->field.package))
            add_spots(&s->foreign, script, &writes);
        writes.count = 0;
    }
    hf_free(writes.items);
}

/* A bundle is the app's by its URL, and has packages' code too. */
static bool may_have_code_of(hf_sources *sources, uint32_t script, hf_text package)
{
    return is_in_package(hf_script_url(sources, script), package) ||
           hf_script_is_bundle(sources, script);
}

/* The `kName` of `kName = Symbol('description')` or `kName: Symbol('description')`. */
static hf_text symbol_variable(hf_sources *sources, hf_field_query field)
{
    for (uint32_t script = 0; script < hf_script_count(sources); script++) {
        if (!may_have_code_of(sources, script, field.package) ||
            !hf_script_mentions(sources, script, field.name))
            continue;
        const hf_outline *outline = hf_script_syntax(sources, script).outline;
        for (uint32_t at = 0; outline && at < outline->tokens.count; at++) {
            uint32_t call = at + (hf_token_is(outline, at + 2, "for") ? 3 : 1);
            if (hf_token_is(outline, at, "Symbol") &&
                hf_text_equal(hf_string_at(outline, call + 1), field.name))
                return hf_token_text(outline, at - 2);
        }
    }
    return (hf_text){0};
}

void hf_find_field_writers(hf_spots *out, hf_sources *sources, const hf_heap *heap,
                           hf_field_query field, hf_write_shape shape)
{
    if (field.is_symbol)
        field.name = symbol_variable(sources, field);
    if (!field.name.length)
        return;
    field_search s = {.sources = sources, .field = field, .shape = shape};
    note_methods(&s, heap->graph);
    for (uint32_t script = 0; script < hf_script_count(sources); script++)
        if ((hf_map_has(&s.own_blocks, hf_pair(script, HF_NONE)) ||
             may_have_code_of(sources, script, field.package)) &&
            hf_script_mentions(sources, script, field.name))
            search_script(&s, script);
    /* Another `x.name` may be any class's, so the owner's own methods come first. */
    hf_drop_idle(&s.own, sources);
    hf_drop_idle(&s.foreign, sources);
    const hf_spots *best = s.own.count ? &s.own : &s.foreign;
    for (size_t i = 0; i < best->count; i++)
        HF_PUSH(out, best->items[i]);
    hf_free(s.own.items);
    hf_free(s.foreign.items);
    hf_map_clear(&s.own_blocks);
}
