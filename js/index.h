/*
 * What a script declares, mentions, calls and imports, found in a few passes over its tokens. The
 * other headers of js/ answer questions from it. A token is HF_NONE wherever it would be a guess.
 */
#ifndef HF_JS_INDEX_H
#define HF_JS_INDEX_H

#include "js/bindings.h"

/* `f(x)`, `a.b.f(x)`, `new a.F(x)` or a tagged template. */
typedef struct {
    uint32_t callee;    /* the `f` */
    uint32_t object;    /* the word before its dot */
    uint32_t variable;  /* the `a`, or the `f` itself; HF_NONE for `this` or a literal */
    uint32_t arguments; /* the "("; HF_NONE for a template */
    bool is_method, is_construction;
} hf_js_call;

/* Zeroed, it is empty. */
typedef struct {
    const hf_outline *outline;
    hf_bindings bindings;
    hf_strings words;
    hf_indexes first_mention;   /* per word */
    uint32_t *next_mention;     /* per token: the next one that is the same word */
    HF_ARRAY(hf_js_call) calls; /* in the order of their callees */
    hf_map imports; /* by word: the literal of the `import` statement that brings it in */
} hf_js_index;

/* The outline must outlive the result, which the caller clears. */
hf_js_index hf_js_index_of(const hf_outline *outline);
void hf_js_index_clear(hf_js_index *index);

uint32_t hf_first_mention(const hf_js_index *index, hf_text word);

/* Every token that is this word, in order: variables, properties and keys alike. */
#define HF_FOR_MENTIONS(token, index, word)                                                        \
    for (uint32_t token = hf_first_mention(index, word); (token) != HF_NONE;                       \
         (token) = (index)->next_mention[token])

/* The variable that a word means where it stands; NULL for a property, an import or a global. */
const hf_binding *hf_binding_of(const hf_js_index *index, uint32_t token);

/* The token that declares that variable, or HF_NONE. */
uint32_t hf_declaring_token(const hf_js_index *index, uint32_t token);

/* Adds the tokens that mean the same variable as this one, which declares it. */
void hf_find_references(hf_indexes *out, const hf_js_index *index, uint32_t declaration);

#endif
