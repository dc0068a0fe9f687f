#include "heapsnap/source/writers.h"

#include "js/fields.h"
#include "js/functions.h"
#include "js/modules.h"

/* With more candidate writes than this, none of them is worth showing. */
enum { MOST_CANDIDATES = 64, LONGEST_PROTOTYPE_CHAIN = 12 };

hf_spot hf_declaration_of(hf_sources *sources, uint32_t closure, hf_text name, bool is_local)
{
    hf_spot spot = hf_spot_of_node(sources, closure);
    if (spot.token == HF_NONE)
        return spot;
    hf_syntax code = hf_script_syntax(sources, spot.script);
    const hf_bindings *bindings = &hf_script_index(sources, spot.script)->bindings;
    uint32_t scope = is_local ? bindings->scope_of[spot.token]
                              : hf_scope_outside(bindings, code.outline, spot.token);
    spot.token = hf_find_variable(code, bindings, scope, name);
    return spot;
}

hf_spot hf_namesake_in_file(hf_sources *sources, hf_spot declaration, hf_text name, hf_text path)
{
    if (declaration.token == HF_NONE || !hf_script_is_bundle(sources, declaration.script) ||
        hf_text_equal(hf_line_of_spot(sources, declaration).path, path))
        return declaration;
    hf_syntax code = hf_script_syntax(sources, declaration.script);
    const hf_bindings *bindings = &hf_script_index(sources, declaration.script)->bindings;
    for (size_t i = 0; i < bindings->all.count; i++) {
        hf_spot at = {declaration.script, bindings->all.items[i].token};
        if (hf_block_of(code.outline, at.token) == hf_block_of(code.outline, declaration.token) &&
            hf_token_spells(code, at.token, name) &&
            hf_text_equal(hf_line_of_spot(sources, at).path, path))
            return at;
    }
    return HF_NO_SPOT;
}

hf_spot hf_field_of(hf_sources *sources, uint32_t instance, hf_text name)
{
    hf_spot spot = hf_spot_of_node(sources, instance);
    if (spot.token == HF_NONE)
        return spot;
    hf_syntax code = hf_script_syntax(sources, spot.script);
    uint32_t block = hf_block_of(code.outline, spot.token);
    spot.token = block ? hf_find_field(code, block, name) : HF_NONE;
    return spot;
}

void hf_holder_uses_clear(hf_holder_uses *uses)
{
    hf_free(uses->mentions.items);
    hf_free(uses->writes.items);
    *uses = (hf_holder_uses){0};
}

static void add_write(hf_holder_uses *out, hf_spot write)
{
    for (size_t i = 0; i < out->writes.count; i++)
        if (out->writes.items[i].script == write.script &&
            out->writes.items[i].token == write.token)
            return;
    if (out->writes.count <= MOST_CANDIDATES)
        HF_PUSH(&out->writes, write);
}

static void add_mention(hf_holder_uses *out, hf_sources *sources, hf_spot mention,
                        hf_write_shape shape)
{
    HF_PUSH(&out->mentions, mention);
    hf_indexes writes = {0};
    hf_find_writes_at(&writes, hf_script_index(sources, mention.script), mention.token, shape);
    for (size_t i = 0; i < writes.count; i++)
        add_write(out, (hf_spot){mention.script, writes.items[i]});
    hf_free(writes.items);
}

static void keep_telling_writes(hf_holder_uses *uses, hf_sources *sources)
{
    if (uses->writes.count > MOST_CANDIDATES)
        uses->writes.count = 0;
    hf_drop_idle(&uses->writes, sources);
}

static bool is_in_package(hf_text path, hf_text package)
{
    return hf_kind_of_script(path) != HF_KIND_RUNTIME_CODE &&
           hf_text_equal(hf_package_in_path(path), package);
}

static void add_importers(hf_holder_uses *out, hf_sources *sources, uint32_t exporter, hf_text name,
                          hf_write_shape shape)
{
    hf_text package = hf_package_in_path(hf_script_url(sources, exporter));
    for (uint32_t script = 0; script < hf_script_count(sources); script++) {
        bool is_near = script != exporter && is_in_package(hf_script_url(sources, script), package);
        const hf_js_index *index = is_near ? hf_index_with_word(sources, script, name) : NULL;
        if (!index)
            continue;
        HF_FOR_MENTIONS (at, index, name)
            if (hf_comes_from_outside(index, at))
                add_mention(out, sources, (hf_spot){script, at}, shape);
    }
}

void hf_find_variable_writers(hf_holder_uses *out, hf_sources *sources, hf_spot declaration,
                              hf_write_shape shape)
{
    const hf_js_index *index = hf_script_index(sources, declaration.script);
    hf_text name = hf_token_text(index->outline, declaration.token);
    /* A name of one letter is a minifier's, and other files have their own. */
    bool may_be_shared = hf_block_of(index->outline, declaration.token) == 0 && name.length > 1;
    bool is_exported = false;
    hf_indexes references = {0};
    hf_find_references(&references, index, declaration.token);
    for (size_t i = 0; i < references.count; i++) {
        is_exported |= may_be_shared && hf_is_export(index->outline, references.items[i]);
        add_mention(out, sources, (hf_spot){declaration.script, references.items[i]}, shape);
    }
    hf_free(references.items);
    if (is_exported)
        add_importers(out, sources, declaration.script, name, shape);
    keep_telling_writes(out, sources);
}

typedef struct {
    hf_sources *sources;
    hf_field_query field;
    hf_write_shape shape;
    hf_map own_blocks; /* by script and block: the owner's methods and classes */
    hf_holder_uses own, foreign;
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
    uint32_t block = hf_block_of(outline, spot.token);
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
    for (uint32_t block = hf_block_of(outline, spot.token); block != HF_NONE;
         block = outline->blocks.items[block].parent)
        if (hf_map_has(&s->own_blocks, hf_pair(spot.script, block)))
            return true;
    return false;
}

/*
 * Whether `this` at the spot may be the field's owner. That is so in a plain function of the
 * owner's file, which `helper.call(this)` may have called.
 */
static bool may_be_owners(const field_search *s, const hf_outline *outline, hf_spot spot)
{
    return !hf_is_in_class(outline, spot.token) &&
           spot.script == hf_script_of_node(s->sources, s->field.owner) &&
           !hf_script_is_bundle(s->sources, spot.script);
}

static void search_script(field_search *s, const hf_js_index *index, uint32_t script)
{
    const hf_outline *outline = index->outline;
    HF_FOR_MENTIONS (at, index, s->field.name) {
        hf_spot spot = {script, at};
        hf_field_use use = hf_field_use_at(outline, at, s->field.is_symbol);
        bool is_own = is_in_own_method(s, outline, spot);
        if (use.last == HF_NONE) {
            if (is_own && hf_is_taken_from_this(outline, at))
                hf_find_variable_writers(&s->own, s->sources, spot, s->shape);
        } else if (is_own) {
            add_mention(&s->own, s->sources, (hf_spot){script, use.last}, s->shape);
        } else if ((!use.is_of_this || may_be_owners(s, outline, spot)) &&
                   is_in_package(hf_line_of_spot(s->sources, spot).path, s->field.package)) {
            add_mention(&s->foreign, s->sources, (hf_spot){script, use.last}, s->shape);
        }
    }
}

/* A bundle is the app's by its URL, and has packages' code too. */
static bool may_have_code_of(hf_sources *sources, uint32_t script, hf_text package)
{
    return is_in_package(hf_script_url(sources, script), package) ||
           hf_script_is_bundle(sources, script);
}

static hf_text symbol_variable(hf_sources *sources, hf_field_query field)
{
    hf_text name = {0};
    for (uint32_t script = 0; script < hf_script_count(sources) && !name.length; script++) {
        const hf_js_index *index = may_have_code_of(sources, script, field.package)
                                       ? hf_index_with_word(sources, script, field.name)
                                       : NULL;
        if (index)
            name = hf_symbol_variable(index, field.name);
    }
    return name;
}

void hf_find_field_writers(hf_holder_uses *out, hf_sources *sources, const hf_heap *heap,
                           hf_field_query field, hf_write_shape shape)
{
    hf_holder_uses_clear(out);
    if (field.is_symbol)
        field.name = symbol_variable(sources, field);
    if (!field.name.length)
        return;
    field_search s = {.sources = sources, .field = field, .shape = shape};
    note_methods(&s, heap->graph);
    for (uint32_t script = 0; script < hf_script_count(sources); script++) {
        bool is_near = hf_map_has(&s.own_blocks, hf_pair(script, HF_NONE)) ||
                       may_have_code_of(sources, script, field.package);
        const hf_js_index *index = is_near ? hf_index_with_word(sources, script, field.name) : NULL;
        if (index)
            search_script(&s, index, script);
    }
    /* Another `x.name` may be any class's, so the owner's own methods come first. */
    keep_telling_writes(&s.own, sources);
    keep_telling_writes(&s.foreign, sources);
    bool is_own = s.own.writes.count || !s.foreign.writes.count;
    *out = is_own ? s.own : s.foreign;
    hf_holder_uses_clear(is_own ? &s.foreign : &s.own);
    hf_map_clear(&s.own_blocks);
}
