/*
 * Looks at a token's neighbours. Only js/ may include this, so that JavaScript's syntax is known in
 * one folder. Tests of a token take any number, so that a caller can look past either end.
 */
#ifndef HF_JS_TOKENS_H
#define HF_JS_TOKENS_H

#include "js/outline.h"

/* Fills in the tokens, apart from their blocks. */
bool hf_outline_tokenize(hf_outline *outline);

static inline bool hf_token_is(const hf_outline *outline, uint32_t token, const char *text)
{
    return hf_text_is(hf_token_text(outline, token), text);
}

static inline bool hf_token_has_type(const hf_outline *outline, uint32_t token, hf_token_type type)
{
    return token < outline->tokens.count && outline->tokens.items[token].type == type;
}

/* The next token, past all that is in the brackets if it opens a pair. */
static inline uint32_t hf_token_after(const hf_outline *outline, uint32_t token)
{
    bool opens = hf_token_has_type(outline, token, HF_TOKEN_OPEN);
    return (opens ? outline->tokens.items[token].partner : token) + 1;
}

/* Whether a line break before the token stands for a semicolon. */
bool hf_starts_statement(const hf_outline *outline, uint32_t token);

/* Whether it is one of the words in a list like " if for ", and not a property of that name. */
bool hf_token_is_keyword(const hf_outline *outline, uint32_t token, const char *keywords);

/* Whether a division could follow it, as against a regular expression. */
bool hf_token_ends_value(const hf_outline *outline, uint32_t token);

static inline bool hf_token_is_word(const hf_outline *outline, uint32_t token)
{
    return hf_token_has_type(outline, token, HF_TOKEN_WORD);
}

static inline bool hf_token_is_one_of(const hf_outline *outline, uint32_t token, const char *list)
{
    return hf_is_listed(hf_token_text(outline, token), list);
}

/* Whether it is "=", and not the start of "==". */
static inline bool hf_token_assigns(const hf_outline *outline, uint32_t token)
{
    return hf_token_is(outline, token, "=") && !hf_token_is(outline, token + 1, "=");
}

/* The other bracket of a pair. */
static inline uint32_t hf_partner(const hf_outline *outline, uint32_t bracket)
{
    return outline->tokens.items[bracket].partner;
}

/* What is between the quotes of a string literal; empty for any other token. */
hf_text hf_string_at(const hf_outline *outline, uint32_t token);

/* The innermost bracket around the token, or HF_NONE if none is near. */
uint32_t hf_bracket_around(const hf_outline *outline, uint32_t token);

/* The first token of `a.b[c].d`, given its last. */
uint32_t hf_member_start(const hf_outline *outline, uint32_t last);

/* The token after the expression that starts here. */
uint32_t hf_expression_end(const hf_outline *outline, uint32_t first);

/* The method's name in `.name(` or `?.name(` at this token, if it is listed; else HF_NONE. */
uint32_t hf_method_at(const hf_outline *outline, uint32_t token, const char *methods);

/* The `function` before a parameter list, or HF_NONE. */
uint32_t hf_function_keyword(const hf_outline *outline, uint32_t parameters);

#endif
