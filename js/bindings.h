/* A script's scopes and the variables that each declares, found in two passes over its tokens. */
#ifndef HF_JS_BINDINGS_H
#define HF_JS_BINDINGS_H

#include "base/pair_map.h"
#include "base/strings.h"
#include "js/outline.h"

/* No walk goes up through more scopes than this. */
enum { HF_DEEPEST_SCOPE = 256 };

/* The script, a function, a class, a pair of braces, or a `for` or `catch` with its body. */
typedef struct {
    uint32_t start, end;   /* tokens */
    uint32_t parent;       /* HF_NONE for the script, which is first */
    uint32_t block;        /* of the outline: the one that it is, or is in */
    uint32_t outermost;    /* the scope that is that block */
    uint32_t last_binding; /* of those that it declares, or HF_NONE */
    bool has_captured;     /* V8 then puts a context on the heap for it */
    bool keeps_all; /* even the variables that no inner function uses may be in that context */
} hf_lexical_scope;

typedef struct {
    uint32_t token;    /* that declares it */
    uint32_t again;    /* the last that does, since `var` may be repeated */
    uint32_t assigned; /* its first use before "=", or HF_NONE */
    uint32_t scope;
    uint32_t previous; /* binding of that scope, or HF_NONE */
    bool is_captured;  /* by an inner function */
    bool is_plain; /* as in `const a = 1`, and not a parameter, a function or a part of a pattern */
} hf_binding;

/* Zeroed, it is empty. */
typedef struct {
    HF_ARRAY(hf_lexical_scope) scopes;
    uint32_t *scope_of; /* per token */
    HF_ARRAY(hf_binding) all;
    hf_strings names;
    hf_pair_map by_name; /* by scope and name */
} hf_bindings;

hf_bindings hf_find_bindings(const hf_outline *outline);
void hf_bindings_clear(hf_bindings *bindings);

/* NULL unless this very scope declares the name. */
const hf_binding *hf_binding_in(const hf_bindings *bindings, uint32_t scope, hf_text name);

/* What the name means in this scope; NULL if no scope around it declares the name. */
const hf_binding *hf_binding_seen_from(const hf_bindings *bindings, uint32_t scope, hf_text name);

/* The scope in which the function at this token was made; or else the token's own. */
uint32_t hf_scope_outside(const hf_bindings *bindings, const hf_outline *outline, uint32_t token);

bool hf_is_class_scope(const hf_bindings *bindings, const hf_outline *outline, uint32_t scope);

/* The last token of a scope's head, such as a function's parameters; else its first token. */
uint32_t hf_end_of_scope_head(const hf_bindings *bindings, const hf_outline *outline,
                              uint32_t scope);

/* The `const`, `let`, `var`, `function` or `class` just before a name, or HF_NONE. */
uint32_t hf_declaring_keyword(const hf_outline *outline, uint32_t name);

#endif
