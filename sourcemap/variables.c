/*
 * A heap has a scope's variables, and the functions that use it, but not where it is declared. It
 * is one of the script's scopes around those functions: one that declares and shares all its
 * variables.
 */
#include "js/modules.h"
#include "sourcemap/script.h"

enum { LONGEST_LINE = 256, LONGEST_MINIFIED = 3 };

static bool has_one_declarator(hf_text line)
{
    int depth = 0;
    for (size_t i = 0; i < line.length && line.data[i] != '\n'; i++) {
        depth += hf_is_one_of(line.data[i], "([{") - hf_is_one_of(line.data[i], ")]}");
        if (depth == 0 && line.data[i] == ',')
            return false;
    }
    return true;
}

/*
 * The name that a keyword such as `const` declares. The mapping may point at the name or at the
 * keyword.
 */
static hf_text declared_word(hf_mapped_script *script, hf_mapping mapping)
{
    static const char *const keywords[] = {"const ", "let ", "var ", "function ", "class "};
    uint32_t column = mapping.original.column;
    mapping.original.column = 0;
    hf_text line = hf_original_text(script, &mapping);
    hf_text rest = hf_text_take(hf_text_drop(line, column), LONGEST_LINE);
    (void)hf_text_consume(&rest, "export ");
    bool is_declared = false;
    for (size_t i = 0; i < HF_COUNT(keywords) && !is_declared; i++)
        is_declared = hf_text_ends(hf_text_take(line, column), keywords[i]) ||
                      (hf_text_consume(&rest, keywords[i]) && has_one_declarator(rest));
    hf_text word = hf_leading_word(rest);
    bool is_whole = word.length && word.length < rest.length &&
                    !memchr(word.data, HF_FOREIGN_LETTER, word.length);
    return is_declared && is_whole ? word : (hf_text){0};
}

/* A coarse map has a mapping only for the keyword before the name. */
static const hf_mapping *mapping_of_declaration(const hf_mapped_script *script, uint32_t token)
{
    const hf_outline *outline = &script->outline;
    const hf_mapping *own = hf_mapping_at(&script->map, hf_token_position(outline, token));
    uint32_t keyword = hf_declaring_keyword(outline, token);
    return own || keyword == HF_NONE
               ? own
               : hf_mapping_at(&script->map, hf_token_position(outline, keyword));
}

/* Some tools give no names, and Rollup's are those that it numbered, such as `cache$1`. */
static hf_text name_in_map(hf_mapped_script *script, uint32_t token)
{
    const hf_mapping *mapping = mapping_of_declaration(script, token);
    hf_text name = hf_name_at(script, hf_token_position(&script->outline, token));
    bool is_doubtful = name.length
                           ? hf_text_contains(name, "$")
                           : hf_token_text(&script->outline, token).length <= LONGEST_MINIFIED;
    hf_text word = mapping && is_doubtful ? declared_word(script, *mapping) : (hf_text){0};
    return word.length ? word : name;
}

/* Without a mapping of its own, only its file is known, and only if its neighbours agree. */
static hf_original origin_of(const hf_mapped_script *script, uint32_t token)
{
    hf_position position = hf_token_position(&script->outline, token);
    const hf_mapping *own = mapping_of_declaration(script, token);
    if (own)
        return (hf_original){own->source, own->original.line + 1, own->original.column + 1};
    const hf_mapping *all = script->map.mappings.items;
    size_t next = hf_mappings_up_to(&script->map, position);
    bool is_inside =
        next && next < script->map.mappings.count && all[next - 1].source == all[next].source;
    return (hf_original){.source = is_inside ? all[next].source : HF_NONE};
}

/* A declaration that a bundler wrote is mapped to nothing, or to the end of the code before it. */
static bool is_generated(hf_mapped_script *script, uint32_t declaration)
{
    const hf_mapping *mapping = mapping_of_declaration(script, declaration);
    hf_text text = mapping ? hf_original_text(script, mapping) : (hf_text){0};
    return !mapping || (text.length && !hf_leading_word(text).length);
}

/* To start a module late, Vite declares its variables outside a function that assigns them. */
static bool describe_hoisted(hf_variable *variable, hf_mapped_script *script, hf_binding binding)
{
    if (binding.assigned == HF_NONE || binding.assigned == binding.token ||
        !is_generated(script, binding.token))
        return false;
    const hf_mapping *assignment = mapping_of_declaration(script, binding.assigned);
    if (!assignment)
        return false;
    variable->original = name_in_map(script, binding.assigned);
    variable->origin = declared_word(script, *assignment).length
                           ? origin_of(script, binding.assigned)
                           : (hf_original){.source = assignment->source};
    return true;
}

bool hf_find_hoisted_origin(hf_original *out, hf_mapped_script *script, uint32_t token)
{
    if (!is_generated(script, token))
        return false;
    const hf_bindings *bindings = hf_bindings_of(script);
    uint32_t scope = bindings->scopes.items[bindings->scope_of[token]].outermost;
    const hf_binding *binding =
        hf_binding_in(bindings, scope, hf_token_text(&script->outline, token));
    if (!binding || binding->token != token)
        return false;
    const hf_mapping *own = mapping_of_declaration(script, token);
    hf_variable variable = {.origin.source = own ? own->source : HF_NONE};
    (void)describe_hoisted(&variable, script, *binding);
    *out = variable.origin;
    return out->source != HF_NONE;
}

static hf_variable describe(hf_mapped_script *script, uint32_t scope, hf_text name)
{
    hf_variable variable = {.name = name, .origin.source = HF_NONE};
    const hf_binding *binding = hf_binding_in(&script->bindings, scope, name);
    if (!binding || describe_hoisted(&variable, script, *binding))
        return variable;
    variable.origin = origin_of(script, binding->token);
    hf_text original = name_in_map(script, binding->token);
    if (binding->again == binding->token ||
        hf_text_equal(original, name_in_map(script, binding->again)))
        variable.original = original;
    return variable;
}

/* V8 and Node add variables that no text declares. */
static bool is_declared(hf_text name)
{
    return name.length && name.data[0] != '#' && hf_leading_word(name).length == name.length &&
           !hf_is_listed(name, " this arguments require module exports __filename __dirname ");
}

/* Among many, a few may be missed, as is a sloppy function that a block declares. */
static bool could_own(const hf_bindings *bindings, uint32_t scope, const hf_variable *variables,
                      size_t count)
{
    enum { VARIABLES_PER_MISS = 16 };
    size_t found = 0;
    size_t missed = 0;
    for (size_t i = 0; i < count && missed <= count / VARIABLES_PER_MISS; i++) {
        const hf_binding *binding = hf_binding_in(bindings, scope, variables[i].name);
        if (binding && (binding->is_captured || bindings->scopes.items[scope].keeps_all))
            found++;
        else
            missed += is_declared(variables[i].name);
    }
    return found && missed <= count / VARIABLES_PER_MISS;
}

static uint32_t scope_around(const hf_mapped_script *script, hf_position position)
{
    uint32_t token = hf_token_near(&script->outline, position);
    return token == HF_NONE ? HF_NONE
                            : hf_scope_outside(&script->bindings, &script->outline, token);
}

typedef struct {
    uint32_t scopes[HF_DEEPEST_SCOPE];
    size_t count;
} candidates;

/*
 * From the inside out. Each scope that shares a variable has a context, so if the outer context's
 * scope is certain, the next such scope inwards is this one's.
 */
static void find_candidates(candidates *out, const hf_mapped_script *script,
                            const hf_variable *variables, size_t count, hf_scope_clues clues)
{
    const hf_lexical_scope *scopes = script->bindings.scopes.items;
    uint32_t last_token = hf_token_near(&script->outline, clues.last);
    uint32_t outermost_sharing = HF_NONE;
    uint32_t at = scope_around(script, clues.first);
    out->count = 0;
    for (int depth = 0; at != HF_NONE && at != clues.outer; at = scopes[at].parent) {
        if (++depth > HF_DEEPEST_SCOPE) {
            out->count = 0;
            return;
        }
        bool fits = last_token < scopes[at].end &&
                    (!clues.is_functions || scopes[at].outermost == at) &&
                    could_own(&script->bindings, at, variables, count);
        if (fits)
            out->scopes[out->count++] = at;
        if (fits || scopes[at].has_captured)
            outermost_sharing = at;
    }
    /* Parameters with default values have a context apart from their function's variables. */
    if (at != HF_NONE && !clues.is_functions && scopes[at].outermost == at && at != 0 &&
        out->count < HF_DEEPEST_SCOPE && could_own(&script->bindings, at, variables, count) &&
        !hf_is_class_scope(&script->bindings, &script->outline, at))
        out->scopes[out->count++] = at;
    else if (clues.is_outer_certain && at == clues.outer && out->count &&
             out->scopes[out->count - 1] == outermost_sharing &&
             scopes[outermost_sharing].has_captured)
        *out = (candidates){{outermost_sharing}, 1};
}

uint32_t hf_restore_variables(hf_variable *variables, size_t count, hf_mapped_script *script,
                              hf_scope_clues clues)
{
    candidates found = {.count = 0};
    if (script->outline.blocks.count && hf_bindings_of(script))
        find_candidates(&found, script, variables, count, clues);
    for (size_t i = 0; i < count; i++) {
        hf_text name = variables[i].name;
        variables[i] = describe(script, found.count ? found.scopes[0] : HF_NONE, name);
        for (size_t other = 1; other < found.count; other++) {
            variables[i].origin.source = HF_NONE;
            if (!hf_text_equal(describe(script, found.scopes[other], name).original,
                               variables[i].original))
                variables[i].original = (hf_text){0};
        }
    }
    return found.count == 1 ? found.scopes[0] : HF_NONE;
}

static bool is_start_of_source(hf_mapping mapping)
{
    return mapping.source != HF_NONE && hf_position_key(mapping.original) == 0;
}

/*
 * Tells a bundler's wrapper from a function of the source, whose head and body map to the same
 * file. A wrapper's head follows another module's code, and maps to nothing, or to the very start
 * of its own module.
 */
static bool is_wrapper(const hf_mapped_script *script, uint32_t scope)
{
    enum { LONGEST_HEAD = 8 };
    const hf_outline *outline = &script->outline;
    const hf_mapping *all = script->map.mappings.items;
    uint32_t head = hf_end_of_scope_head(&script->bindings, outline, scope);
    size_t next = hf_mappings_up_to(&script->map, hf_token_position(outline, head));
    size_t before = next;
    while (before && next - before < LONGEST_HEAD && is_start_of_source(all[before - 1]))
        before--;
    return !before || next == script->map.mappings.count || all[before - 1].source == HF_NONE ||
           all[before - 1].source != all[next].source;
}

bool hf_is_top_level(const hf_mapped_script *script, uint32_t scope)
{
    for (int depth = 0; scope != 0 && depth < HF_DEEPEST_SCOPE && is_wrapper(script, scope);
         depth++)
        scope = script->bindings.scopes.items[scope].parent;
    return scope == 0;
}

hf_variables hf_restore_exports(hf_mapped_script *script)
{
    hf_variables found = {0};
    hf_js_exports exports = hf_list_exports(&script->outline);
    for (size_t i = 0; i < exports.count && hf_bindings_of(script); i++) {
        hf_variable variable = describe(script, 0, exports.items[i].variable);
        if (!variable.original.length)
            variable.original = variable.name;
        variable.name = exports.items[i].name;
        HF_PUSH(&found, variable);
    }
    hf_free(exports.items);
    return found;
}
