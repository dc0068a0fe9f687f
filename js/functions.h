/* What names a function or a class, and where its parts are. Blocks are those of the outline. */
#ifndef HF_JS_FUNCTIONS_H
#define HF_JS_FUNCTIONS_H

#include "base/strings.h"
#include "js/outline.h"

/* The word that names it: its own, or the variable or key that it is given to; or HF_NONE. */
uint32_t hf_block_name(const hf_outline *outline, uint32_t block);

/* This block, or else the nearest around it that has a name; or HF_NONE. */
uint32_t hf_named_block(const hf_outline *outline, uint32_t block);

/* The `async` or `function` that it starts with; HF_NONE for an arrow, a method or a class. */
uint32_t hf_function_head(const hf_outline *outline, uint32_t block);

typedef struct {
    uint32_t start, end;
} hf_token_range;

/* The tokens among which V8 finds the words of its name, as in `a.b.c = function`. */
hf_token_range hf_naming_words(const hf_outline *outline, uint32_t number);

/* The `A` of `A = class B`, given the `B`, if it is in the range; else HF_NONE. */
uint32_t hf_variable_of_class(const hf_outline *outline, hf_token_range range, uint32_t name);

typedef struct {
    hf_position earliest; /* that its head can start, with `async function* name` */
    hf_position start;    /* where V8 places it */
    hf_position last;     /* of its last token */
} hf_block_extent;

hf_block_extent hf_extent_of_block(const hf_outline *outline, uint32_t block);

/* The only function or class that starts on a line, counted from 0, with those in it; or HF_NONE.
 */
uint32_t hf_block_on_line(const hf_outline *outline, uint32_t line);

/* Adds the block's tokens that are `new`, or one of the names. */
void hf_find_telling_words(hf_indexes *out, const hf_outline *outline, uint32_t block,
                           const hf_strings *names);

bool hf_is_in_class(const hf_outline *outline, uint32_t token);

/* Whether a function of this name removes or looks up, as against adding. */
bool hf_name_undoes(hf_text name);

#endif
