/*
 * The tokens of a script, and where its functions and classes are. That takes no parser: brackets
 * and a few keywords tell. Outside js/, a token's number only stands for a place in the text.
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
    hf_indexes token_of_span; /* private: the token at the start of each span of the text */
} hf_outline;

/* False, with *out empty, if a literal or a bracket is not closed. The caller clears *out. */
bool hf_outline_read(hf_outline *out, hf_text script);
void hf_outline_clear(hf_outline *outline);

/* The last token that starts at or before the position; HF_NONE if the text has no such place. */
uint32_t hf_token_near(const hf_outline *outline, hf_position position);

/* The function or class that V8 places at the position, or HF_NONE. */
uint32_t hf_block_at(const hf_outline *outline, hf_position position);

/* The same, or else the class whose fields V8 makes a function of, and places at one of them. */
uint32_t hf_function_at(const hf_outline *outline, hf_position position);

/* The same as a test, which also knows a function that has TypeScript's return type. */
bool hf_has_function_at(const hf_outline *outline, hf_position position);

/* Whether the position is in the middle of a word, or not in the text at all. */
bool hf_is_stray_position(const hf_outline *outline, hf_position position);

static inline hf_position hf_token_position(const hf_outline *outline, uint32_t token)
{
    return hf_code_position(&outline->code, outline->tokens.items[token].offset);
}

/* The innermost function or class that the token is in, or 0 for the script. */
static inline uint32_t hf_block_of(const hf_outline *outline, uint32_t token)
{
    return outline->tokens.items[token].block;
}

/* Empty for a number that is no token. */
static inline hf_text hf_token_text(const hf_outline *outline, uint32_t token)
{
    if (token >= outline->tokens.count)
        return hf_text_of("");
    return (hf_text){outline->code.units + outline->tokens.items[token].offset,
                     outline->tokens.items[token].length};
}

/* Whether a word is in a list like " if for ". */
bool hf_is_listed(hf_text word, const char *list);

#endif
