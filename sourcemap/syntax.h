/*
 * Questions about a script's statements, answered from its tokens. Each answer is a token, or
 * HF_NONE wherever it would be a guess. Names are those of the original source.
 */
#ifndef HF_SOURCEMAP_SYNTAX_H
#define HF_SOURCEMAP_SYNTAX_H

#include "sourcemap/script.h"

typedef struct {
    const hf_outline *outline;
    hf_mapped_script *mapped; /* NULL if the script has no map */
} hf_syntax;

/* Whether the token is this word, in the script or in its original. */
bool hf_token_spells(hf_syntax code, uint32_t token, hf_text name);

/* What is between the quotes of a string literal; empty for any other token. */
hf_text hf_string_at(const hf_outline *outline, uint32_t token);

/* The innermost bracket around the token. */
uint32_t hf_bracket_around(const hf_outline *outline, uint32_t token);

/* The first token of `a.b[c].d`, given its last. */
uint32_t hf_member_start(const hf_outline *outline, uint32_t last);

/* Whether a word is a variable where it is declared: `let a, b`, `const { c } = d`, `(e) => `. */
bool hf_token_declares(const hf_outline *outline, uint32_t token);

/* Where the variable is declared that this name means at the token. */
uint32_t hf_find_variable(hf_syntax code, uint32_t token, hf_text name);

/* `name = …` in the class of this constructor or class, or else `this.name = …` in the block. */
uint32_t hf_find_field(hf_syntax code, uint32_t block, hf_text name);

/* The word that names a function or class: its own, or the variable or key that it is given to. */
uint32_t hf_block_name(const hf_outline *outline, uint32_t block);

/* Writes the name of this block, or else of the nearest one around it that has a name. */
void hf_write_enclosing_name(hf_sink *out, hf_syntax code, uint32_t block);

/* Whether a function of this name removes or looks up, as against adding. */
bool hf_name_undoes(hf_text name);

/*
 * Adds the name of each call that the function is an argument of: `on` in `bus.on('x', f)`. If any
 * is among `callees`, a list like " on once ", only those are added.
 */
void hf_find_handovers(hf_indexes *out, const hf_outline *outline, uint32_t block,
                       const char *callees);

/* How a statement makes a holder grow. */
typedef enum {
    HF_WRITE_MAP,        /* a.set(k, v) */
    HF_WRITE_SET,        /* a.add(v) */
    HF_WRITE_ARRAY,      /* a.push(v), a.splice(i, 0, v), a[i] = v, a = a.concat(v) */
    HF_WRITE_DICTIONARY, /* a[k] = v */
    HF_WRITE_VALUE,      /* a = { next: a }, a += text */
} hf_write_type;

typedef struct {
    hf_write_type type;
    unsigned depth; /* of `[k]` or `.get(k)` between the name and what grows */
} hf_write_shape;

/*
 * If the expression that ends at this token is written to in this way, adds the token that does it.
 * That may be later in its function, through a local name: `const list = this.items; list.push(v)`.
 */
void hf_find_writes_at(hf_indexes *out, const hf_outline *outline, uint32_t token,
                       hf_write_shape shape);

#endif
