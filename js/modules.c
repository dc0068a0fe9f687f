#include "js/modules.h"

#include "js/tokens.h"

/* The "(" of the `require()` or `import()` that a variable or its pattern is given, or HF_NONE. */
static uint32_t loading_call(const hf_outline *outline, const hf_binding *binding)
{
    uint32_t last = binding->token;
    uint32_t pattern = binding->is_plain ? HF_NONE : hf_bracket_around(outline, last);
    if (hf_token_is(outline, pattern, "{"))
        last = hf_partner(outline, pattern);
    uint32_t callee = last + 2 + hf_token_is(outline, last + 2, "await");
    if (hf_token_is(outline, callee + 2, "require")) /* a compiler's `interop(require('x'))` */
        callee += 2;
    bool loads = hf_token_is(outline, last + 1, "=") && hf_token_is(outline, callee + 1, "(") &&
                 hf_token_is_one_of(outline, callee, " require import ");
    return loads ? callee + 1 : HF_NONE;
}

hf_js_import hf_import_of(const hf_js_index *index, uint32_t token)
{
    const hf_outline *outline = index->outline;
    const hf_binding *binding = hf_binding_of(index, token);
    if (!binding) {
        uint32_t word = hf_strings_find(&index->words, hf_token_text(outline, token));
        uint32_t literal = hf_map_index(&index->imports, word);
        return (hf_js_import){literal != HF_NONE, hf_string_at(outline, literal)};
    }
    uint32_t open = loading_call(outline, binding);
    if (open == HF_NONE)
        return (hf_js_import){0};
    /* A package's name says most, as in `require(join(root, 'lodash') + '/get')`. */
    hf_text specifier = hf_text_of("");
    for (uint32_t at = open + 1; at < hf_partner(outline, open); at++) {
        hf_text literal = hf_string_at(outline, at);
        if (literal.length && (!specifier.length || !hf_is_one_of(literal.data[0], "./")))
            specifier = literal;
    }
    return (hf_js_import){true, specifier};
}

bool hf_comes_from_outside(const hf_js_index *index, uint32_t token)
{
    const hf_outline *outline = index->outline;
    uint32_t start = hf_token_is(outline, token - 1, ".") ? token - 2 : token;
    if (!hf_token_is_word(outline, start) || hf_token_is(outline, start, "this") ||
        hf_token_is(outline, start - 1, "."))
        return false;
    return !hf_binding_of(index, start) || hf_import_of(index, start).is_imported;
}

bool hf_is_export(const hf_outline *outline, uint32_t token)
{
    if (hf_token_is(outline, token - 2, "export") || hf_token_is(outline, token - 4, "exports"))
        return true;
    if (!hf_is_listed(hf_token_text(outline, token + 1), " , } as "))
        return false;
    uint32_t list = hf_bracket_around(outline, token);
    return hf_token_is(outline, list - 1, "export") || hf_token_is(outline, list - 2, "exports");
}

static void add_exports(hf_js_exports *out, const hf_outline *outline, uint32_t brace)
{
    uint32_t end = hf_partner(outline, brace);
    if (hf_token_is(outline, end + 1, "from"))
        return;
    for (uint32_t at = brace + 1; at < end; at += 2) {
        hf_text variable = hf_token_text(outline, at);
        at += hf_token_is(outline, at + 1, "as") ? 2 : 0;
        HF_PUSH(out, (hf_js_export){variable, hf_token_text(outline, at)});
    }
}

hf_js_exports hf_list_exports(const hf_outline *outline)
{
    hf_js_exports found = {0};
    for (uint32_t at = 0; at < outline->tokens.count; at = hf_token_after(outline, at))
        if (hf_token_is(outline, at, "export") && hf_token_is(outline, at + 1, "{"))
            add_exports(&found, outline, at + 1);
    return found;
}
