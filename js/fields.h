/* Where objects' fields are declared and used. */
#ifndef HF_JS_FIELDS_H
#define HF_JS_FIELDS_H

#include "js/index.h"

/*
 * Adds the words that may declare a field, given a constructor or a class: first each `name = …`
 * in the class, and then each `this.name = …` in the block.
 */
void hf_find_field_declarations(hf_indexes *out, const hf_outline *outline, uint32_t block);

typedef struct {
    uint32_t last;   /* the last token of `.name` or `[kName]`; HF_NONE if it is no such thing */
    bool is_of_this; /* as in `this.name` */
} hf_field_use;

/* With `is_symbol`, the word is a variable that holds the field's key. */
hf_field_use hf_field_use_at(const hf_outline *outline, uint32_t word, bool is_symbol);

/* Whether the word is the `name` of `const { name } = this`. */
bool hf_is_taken_from_this(const hf_outline *outline, uint32_t token);

/* Whether the word is the `name` of `x.name = …` or `{ name: … }`. */
bool hf_sets_property(const hf_outline *outline, uint32_t name);

/* What that sets it to: the `f` of `f`, `function f` or `async function f`. */
hf_text hf_name_of_set_value(const hf_outline *outline, uint32_t name);

/* The `kName` of `kName = Symbol('description')` or `kName: Symbol.for(…)`; or empty text. */
hf_text hf_symbol_variable(const hf_js_index *index, hf_text description);

#endif
