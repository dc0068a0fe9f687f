/* Finds the ends of the small expressions around a token. */
#include "js/tokens.h"

/* No search for a neighbour takes more steps, so that a hostile script cannot make it quadratic. */
enum { MOST_STEPS = 2000 };

hf_text hf_string_at(const hf_outline *outline, uint32_t token)
{
    hf_text literal = hf_token_text(outline, token);
    bool is_string = hf_token_has_type(outline, token, HF_TOKEN_LITERAL) && literal.length >= 2 &&
                     hf_is_one_of(literal.data[0], "'\"`");
    return is_string ? hf_text_take(hf_text_drop(literal, 1), literal.length - 2) : hf_text_of("");
}

/* The token before this one, or the start of the brackets that end there. */
static uint32_t step_back(const hf_outline *outline, uint32_t token)
{
    return hf_token_has_type(outline, token - 1, HF_TOKEN_CLOSE) ? hf_partner(outline, token - 1)
                                                                 : token - 1;
}

uint32_t hf_bracket_around(const hf_outline *outline, uint32_t token)
{
    uint32_t at = step_back(outline, token);
    for (int steps = 0; at != HF_NONE && steps < MOST_STEPS; steps++, at = step_back(outline, at))
        if (hf_token_has_type(outline, at, HF_TOKEN_OPEN) && hf_partner(outline, at) > token)
            return at;
    return HF_NONE;
}

uint32_t hf_member_start(const hf_outline *outline, uint32_t last)
{
    uint32_t at = step_back(outline, last + 1);
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        uint32_t before = HF_NONE;
        if (hf_token_is_word(outline, at) && hf_token_is(outline, at - 1, "."))
            before = step_back(outline, at - 1 - hf_token_is(outline, at - 2, "?"));
        else if (hf_token_is_one_of(outline, at, " [ ( ") && hf_token_ends_value(outline, at - 1))
            before = step_back(outline, at);
        if (before == HF_NONE)
            break;
        at = before;
    }
    return at;
}

uint32_t hf_expression_end(const hf_outline *outline, uint32_t first)
{
    uint32_t at = first;
    for (int steps = 0; steps < MOST_STEPS && at < outline->tokens.count; steps++) {
        if (hf_token_has_type(outline, at, HF_TOKEN_CLOSE) ||
            hf_token_is_one_of(outline, at, " , ; ") ||
            (at > first && hf_starts_statement(outline, at)))
            break;
        at = hf_token_after(outline, at);
    }
    return at;
}

uint32_t hf_method_at(const hf_outline *outline, uint32_t token, const char *methods)
{
    token += hf_token_is(outline, token, "?");
    bool calls = hf_token_is(outline, token, ".") && hf_token_is(outline, token + 2, "(") &&
                 hf_is_listed(hf_token_text(outline, token + 1), methods);
    return calls ? token + 1 : HF_NONE;
}
