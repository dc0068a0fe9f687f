/* The statements that make a holder grow. */
#ifndef HF_JS_WRITES_H
#define HF_JS_WRITES_H

#include "js/index.h"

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
 * Given the last token of a holder's name, adds the last token of each expression that stands for
 * what is `depth` lookups inside it. That may be a local name, later in the same function:
 * `const list = this.items; list.push(v)`.
 */
void hf_find_accesses(hf_indexes *out, const hf_js_index *index, uint32_t token, unsigned depth);

/* The token that writes to the expression that ends at `last`, or HF_NONE. */
uint32_t hf_write_to(const hf_js_index *index, uint32_t last, hf_write_type type);

/* Adds the token of each write to one of those accesses. */
void hf_find_writes_at(hf_indexes *out, const hf_js_index *index, uint32_t token,
                       hf_write_shape shape);

/* Whether the value that starts here begins a holder afresh: `null`, `''`, `[]`, `new Map()`. */
bool hf_is_blank_value(const hf_outline *outline, uint32_t value);

#endif
