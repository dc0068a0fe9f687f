/*
 * V8 tells only which function allocated, by the line where it starts. Its source on disk can
 * narrow that down to a statement. This is for a program that has just run, so that the source is
 * the same.
 */
#ifndef HF_ANSWERS_PROFILES_STATEMENTS_H
#define HF_ANSWERS_PROFILES_STATEMENTS_H

#include "alloc/profile.h"
#include "js/index.h"

/* The caller sets the first two, does not move it, and clears it. */
typedef struct {
    const hf_profile *profile;
    uint32_t metric;

    /* The file that was read last, since the biggest sites are often in one. */
    char *path;
    hf_outline outline;
    hf_js_index index;
} hf_statement_finder;

void hf_statement_finder_clear(hf_statement_finder *finder);

/*
 * The few lines of the function, one of which allocated most of its weight. There are none if many
 * could have, or if the source is not at hand. The caller frees the items.
 */
hf_indexes hf_find_statements(hf_statement_finder *finder, hf_frame function);

/* The function's only line that calls a method of this name, or 0. */
uint32_t hf_find_call(hf_statement_finder *finder, hf_frame function, const char *name);

#endif
