#include "js/index.h"

#include "js/tokens.h"

/* From the end, so that each chain comes out in order. */
static void link_mentions(hf_js_index *index)
{
    const hf_outline *outline = index->outline;
    index->next_mention = hf_new_indexes(outline->tokens.count);
    for (uint32_t token = (uint32_t)outline->tokens.count; token-- > 0;) {
        if (!hf_token_is_word(outline, token))
            continue;
        uint32_t word = hf_strings_intern(&index->words, hf_token_text(outline, token));
        if (word == index->first_mention.count)
            HF_PUSH(&index->first_mention, HF_NONE);
        index->next_mention[token] = index->first_mention.items[word];
        index->first_mention.items[word] = token;
    }
}

/* As hf_member_start, given the answers for the tokens before. */
static uint32_t start_of_member(const hf_outline *outline, const uint32_t *starts, uint32_t token)
{
    uint32_t before = HF_NONE;
    if (hf_token_is_word(outline, token) && hf_token_is(outline, token - 1, ".")) {
        before = token - 2 - hf_token_is(outline, token - 2, "?");
    } else if (hf_token_is_one_of(outline, token, " ] ) ")) {
        token = hf_partner(outline, token);
        before = hf_token_ends_value(outline, token - 1) ? token - 1 : HF_NONE;
    }
    return before < token ? starts[before] : token;
}

static void add_if_call(hf_js_index *index, uint32_t callee, uint32_t start)
{
    const hf_outline *outline = index->outline;
    /* A compiler writes `(0, module.f)(x)` for `f(x)`. */
    bool is_wrapped = hf_token_is(outline, callee + 1, ")") &&
                      hf_token_is(outline, start - 1, ",") &&
                      hf_token_is(outline, start - 2, "0") && hf_token_is(outline, start - 3, "(");
    uint32_t open = callee + 1 + is_wrapped;
    bool has_arguments = hf_token_is(outline, open, "(") &&
                         !hf_token_is_one_of(outline, hf_token_after(outline, open), " { => ");
    if ((!has_arguments && !hf_text_starts(hf_token_text(outline, open), "`")) ||
        !hf_token_ends_value(outline, callee) ||
        hf_token_is_keyword(outline, callee, " if for while with "))
        return;
    bool is_method = hf_token_is(outline, callee - 1, ".");
    bool has_variable = hf_token_is_word(outline, start) && !hf_token_is(outline, start, "this");
    /* In `new A().f()`, only A is constructed. */
    bool follows_call = index->calls.count && HF_LAST(&index->calls).callee >= start;
    HF_PUSH(&index->calls,
            (hf_js_call){
                .callee = callee,
                .object = is_method && hf_token_is_word(outline, callee - 2) ? callee - 2 : HF_NONE,
                .variable = has_variable ? start : HF_NONE,
                .arguments = has_arguments ? open : HF_NONE,
                .is_method = is_method,
                .is_construction =
                    !follows_call && hf_token_is(outline, start - (is_wrapped ? 4 : 1), "new")});
}

static void list_calls(hf_js_index *index)
{
    const hf_outline *outline = index->outline;
    uint32_t *starts = HF_NEW(uint32_t, outline->tokens.count);
    for (uint32_t token = 0; token < outline->tokens.count; token++) {
        starts[token] = start_of_member(outline, starts, token);
        if (hf_token_is_word(outline, token))
            add_if_call(index, token, starts[token]);
    }
    hf_free(starts);
}

/* `import a, { b, c as d } from 'x'` brings in a, b and d. */
static void list_imports(hf_js_index *index)
{
    const hf_outline *outline = index->outline;
    HF_FOR_MENTIONS (keyword, index, hf_text_of("import")) {
        uint32_t literal = keyword + 1;
        while ((hf_token_is_word(outline, literal) && !hf_token_is(outline, literal, "import")) ||
               hf_token_is_one_of(outline, literal, " { } , * "))
            literal++;
        if (!hf_token_is(outline, literal - 1, "from") || !hf_string_at(outline, literal).length)
            continue;
        for (uint32_t at = keyword + 1; at < literal - 1; at++)
            if (hf_token_is_word(outline, at) && !hf_token_is(outline, at + 1, "as"))
                hf_map_put(&index->imports,
                           hf_strings_find(&index->words, hf_token_text(outline, at)), literal);
    }
}

hf_js_index hf_js_index_of(const hf_outline *outline)
{
    hf_js_index index = {.outline = outline, .bindings = hf_find_bindings(outline)};
    link_mentions(&index);
    list_calls(&index);
    list_imports(&index);
    return index;
}

void hf_js_index_clear(hf_js_index *index)
{
    hf_bindings_clear(&index->bindings);
    hf_strings_clear(&index->words);
    hf_free(index->first_mention.items);
    hf_free(index->next_mention);
    hf_free(index->calls.items);
    hf_map_clear(&index->imports);
    *index = (hf_js_index){0};
}

uint32_t hf_first_mention(const hf_js_index *index, hf_text word)
{
    uint32_t number = hf_strings_find(&index->words, word);
    return number < index->first_mention.count ? index->first_mention.items[number] : HF_NONE;
}

const hf_binding *hf_binding_of(const hf_js_index *index, uint32_t token)
{
    const hf_outline *outline = index->outline;
    if (!hf_token_is_word(outline, token) || hf_token_is(outline, token - 1, "."))
        return NULL;
    return hf_binding_seen_from(&index->bindings, index->bindings.scope_of[token],
                                hf_token_text(outline, token));
}

uint32_t hf_declaring_token(const hf_js_index *index, uint32_t token)
{
    const hf_binding *binding = hf_binding_of(index, token);
    return binding ? binding->token : HF_NONE;
}

void hf_find_references(hf_indexes *out, const hf_js_index *index, uint32_t declaration)
{
    HF_FOR_MENTIONS (token, index, hf_token_text(index->outline, declaration))
        if (hf_declaring_token(index, token) == declaration)
            HF_PUSH(out, token);
}
