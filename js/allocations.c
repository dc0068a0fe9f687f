#include "js/allocations.h"

#include "js/calls.h"
#include "js/tokens.h"

static bool is_number(const hf_outline *outline, uint32_t token)
{
    return hf_token_has_type(outline, token, HF_TOKEN_LITERAL) &&
           hf_is_digit(hf_token_text(outline, token).data[0]);
}

/* A number, or a variable that starts as one, as after `let sum = 0`. */
static bool is_numeric(const hf_js_index *index, uint32_t token)
{
    const hf_outline *outline = index->outline;
    uint32_t name = hf_token_is_word(outline, token) ? hf_declaring_token(index, token) : HF_NONE;
    return is_number(outline, token) ||
           (name != HF_NONE && hf_token_assigns(outline, name + 1) && is_number(outline, name + 2));
}

static bool may_join_strings(const hf_js_index *index, uint32_t plus)
{
    const hf_outline *outline = index->outline;
    bool adds_to = hf_token_is(outline, plus + 1, "=");
    return hf_token_ends_value(outline, plus - 1) &&
           !(is_numeric(index, plus - 1) && (adds_to || is_numeric(index, plus + 1)));
}

static bool opens_pattern(const hf_outline *outline, uint32_t token)
{
    return hf_token_is_keyword(outline, token - 1, " const let var ");
}

/* As against the brace of a statement's body, and the bracket of `a[i]`. */
static bool opens_literal(const hf_outline *outline, uint32_t token)
{
    if (opens_pattern(outline, token))
        return false;
    if (hf_token_is(outline, token, "["))
        return !hf_token_ends_value(outline, token - 1);
    return hf_token_is(outline, token, "{") &&
           hf_token_is_one_of(outline, token - 1, " = ( [ , : ? ?? | & ... return ");
}

static bool allocates(const hf_js_index *index, uint32_t token)
{
    const hf_outline *outline = index->outline;
    if (hf_token_is(outline, token, "+"))
        return may_join_strings(index, token);
    bool sets_element = hf_token_is(outline, token, "]") && hf_token_assigns(outline, token + 1) &&
                        !opens_pattern(outline, hf_partner(outline, token));
    bool is_call = hf_call_at(index, token) || (hf_token_is(outline, token, "(") &&
                                                hf_token_is_one_of(outline, token - 1, " ) ] ") &&
                                                hf_token_ends_value(outline, token - 1));
    bool fills_template = hf_token_has_type(outline, token, HF_TOKEN_OPEN) &&
                          hf_text_starts(hf_token_text(outline, token), "`");
    return sets_element || is_call || fills_template || opens_literal(outline, token) ||
           hf_token_is(outline, token, "...") ||
           hf_token_is_keyword(outline, token, " new await yield ");
}

static void add_line(hf_indexes *lines, const hf_outline *outline, uint32_t token)
{
    uint32_t line = hf_token_position(outline, token).line + 1;
    if (!lines->count || HF_LAST(lines) != line)
        HF_PUSH(lines, line);
}

hf_indexes hf_allocating_lines(const hf_js_index *index, uint32_t block)
{
    const hf_outline *outline = index->outline;
    hf_block function = outline->blocks.items[block];
    hf_indexes lines = {0};
    for (uint32_t token = function.start; token < function.end; token++) {
        hf_block inner = outline->blocks.items[hf_block_of(outline, token)];
        /* A script makes each of its own functions only once. */
        bool makes_closure = block && inner.parent == block && inner.start == token;
        if (makes_closure || (hf_block_of(outline, token) == block && allocates(index, token)))
            add_line(&lines, outline, token);
    }
    return lines;
}

hf_indexes hf_calling_lines(const hf_js_index *index, uint32_t block, hf_text name)
{
    hf_indexes lines = {0};
    HF_FOR_MENTIONS (token, index, name)
        if (hf_block_of(index->outline, token) == block && hf_call_at(index, token))
            add_line(&lines, index->outline, token);
    return lines;
}
