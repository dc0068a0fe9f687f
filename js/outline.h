/*
 * The tokens of a generated script, and where its functions and classes are. That takes no parser:
 * brackets and a few keywords tell.
 */
#ifndef HF_JS_OUTLINE_H
#define HF_JS_OUTLINE_H

#include "js/code.h"

typedef enum {
    HF_TOKEN_WORD,
    HF_TOKEN_LITERAL,
    HF_TOKEN_OPEN, /* a bracket, or the start of a template's substitution */
    HF_TOKEN_CLOSE,
    HF_TOKEN_OPERATOR,
} hf_token_type;

typedef struct {
    uint32_t offset, length;
    uint32_t partner; /* of a bracket */
    uint32_t block;   /* the innermost that it is in */
    uint8_t type;
    bool starts_line;
} hf_token;

/* The whole script, a function from its parameters on, or a class. */
typedef struct {
    uint32_t start, end; /* tokens: the one where V8 places it, and the one after its last */
    uint32_t parent;     /* HF_NONE for the script, which is first */
    uint32_t class_body; /* a class's "{"; else HF_NONE */
} hf_block;

/* Zeroed, it is empty, and has no block. */
typedef struct {
    hf_code code;
    HF_ARRAY(hf_token) tokens;
    HF_ARRAY(hf_block) blocks;
} hf_outline;

/* False, with *out empty, if a literal or a bracket is not closed. The caller clears *out. */
bool hf_outline_read(hf_outline *out, hf_text script);
void hf_outline_clear(hf_outline *outline);

/* Fills in the tokens, apart from their blocks. */
bool hf_outline_tokenize(hf_outline *outline);

/* The last token that starts at or before the position; HF_NONE if the text has no such place. */
uint32_t hf_token_near(const hf_outline *outline, hf_position position);

/* The function or class that V8 places at the position, or HF_NONE. */
uint32_t hf_block_at(const hf_outline *outline, hf_position position);

/* The same, or else the class whose fields V8 makes a function of, and places at one of them. */
uint32_t hf_function_at(const hf_outline *outline, hf_position position);

/* The `function` before a parameter list, or HF_NONE. */
uint32_t hf_function_keyword(const hf_outline *outline, uint32_t parameters);

static inline hf_position hf_token_position(const hf_outline *outline, uint32_t token)
{
    return hf_code_position(&outline->code, outline->tokens.items[token].offset);
}

/* These take any number, so that a caller can look past either end. */
static inline hf_text hf_token_text(const hf_outline *outline, uint32_t token)
{
    if (token >= outline->tokens.count)
        return hf_text_of("");
    return (hf_text){outline->code.units + outline->tokens.items[token].offset,
                     outline->tokens.items[token].length};
}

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

/* Whether a word is in a list like " if for ". */
bool hf_is_listed(hf_text word, const char *list);

#endif
