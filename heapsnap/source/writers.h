/* Finds the statements that declare a holder, and those that add to it. */
#ifndef HF_HEAPSNAP_SOURCE_WRITERS_H
#define HF_HEAPSNAP_SOURCE_WRITERS_H

#include "heapsnap/source/sources.h"

typedef HF_ARRAY(hf_spot) hf_spots;

/* The declaration of a variable that this closure can see. The token may be HF_NONE. */
hf_spot hf_declaration_of(hf_sources *sources, uint32_t closure, hf_text name);

/* Where an instance's class declares a field, or its constructor sets it. The same. */
hf_spot hf_field_of(hf_sources *sources, uint32_t instance, hf_text name);

/* The rest add to `out`, and leave out functions that have not run unless no other is left. */

void hf_find_variable_writers(hf_spots *out, hf_sources *sources, hf_spot declaration,
                              hf_write_shape shape);

typedef struct {
    uint32_t owner; /* the object that has it */
    hf_text name;
    bool is_symbol;  /* `name` is then its description */
    hf_text package; /* whose code to search besides the owner's methods; empty for the app's */
} hf_field_query;

void hf_find_field_writers(hf_spots *out, hf_sources *sources, const hf_heap *heap,
                           hf_field_query field, hf_write_shape shape);

/* Calls like `variable.a.b.method(…)`. */
void hf_find_calls_through(hf_spots *out, hf_sources *sources, hf_spot declaration, hf_text method);

/* Calls of a method of this name, on anything and anywhere. */
void hf_find_calls(hf_spots *out, hf_sources *sources, hf_text method);

#endif
