/* Finds the statements that declare a holder, and those that add to it. */
#ifndef HF_HEAPSNAP_SOURCE_WRITERS_H
#define HF_HEAPSNAP_SOURCE_WRITERS_H

#include "heapsnap/source/sources.h"
#include "js/writes.h"

/* The declaration of a variable that this closure sees, or has as a local. Or its token is HF_NONE.
 */
hf_spot hf_declaration_of(hf_sources *sources, uint32_t closure, hf_text name, bool is_local);

/* Files of one bundle may each have a `cache`. This gives the one in the file, beside any of them.
 */
hf_spot hf_namesake_in_file(hf_sources *sources, hf_spot declaration, hf_text name, hf_text path);

/* Where an instance's class declares a field, or its constructor sets it. The same. */
hf_spot hf_field_of(hf_sources *sources, uint32_t instance, hf_text name);

/* Zeroed, it is empty. */
typedef struct {
    hf_spots mentions; /* the last token of each expression that names the holder */
    hf_spots writes;   /* without those in functions that have not run; none if they are many */
} hf_holder_uses;

void hf_holder_uses_clear(hf_holder_uses *uses);

/* This adds to `out`. */
void hf_find_variable_writers(hf_holder_uses *out, hf_sources *sources, hf_spot declaration,
                              hf_write_shape shape);

typedef struct {
    uint32_t owner; /* the object that has it */
    hf_text name;
    bool is_symbol;  /* `name` is then its description */
    hf_text package; /* whose code to search besides the owner's methods; empty for the app's */
} hf_field_query;

/* This replaces what is in `out`. */
void hf_find_field_writers(hf_holder_uses *out, hf_sources *sources, const hf_heap *heap,
                           hf_field_query field, hf_write_shape shape);

#endif
