/* Asks js/ about a script by the names of its original source, whether or not it has a map. */
#ifndef HF_SOURCEMAP_SYNTAX_H
#define HF_SOURCEMAP_SYNTAX_H

#include "sourcemap/script.h"

typedef struct {
    const hf_outline *outline;
    hf_mapped_script *mapped; /* NULL if the script has no map */
} hf_syntax;

/* Whether the token is this word, in the script or in its original. */
bool hf_token_spells(hf_syntax code, uint32_t token, hf_text name);

/* Where the variable is declared that this name means in the scope; or HF_NONE. */
uint32_t hf_find_variable(hf_syntax code, const hf_bindings *bindings, uint32_t scope,
                          hf_text name);

/* Where this constructor or class declares the field; or HF_NONE. */
uint32_t hf_find_field(hf_syntax code, uint32_t block, hf_text name);

/* Writes the name of this block, or else of the nearest one around it that has a name. */
void hf_write_enclosing_name(hf_sink *out, hf_syntax code, uint32_t block);

#endif
