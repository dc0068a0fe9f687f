/* PCRE2's regular expressions, with the options that bring them nearest to JavaScript's. */
#ifndef HF_BASE_PATTERN_H
#define HF_BASE_PATTERN_H

#include "base/error.h"

typedef struct hf_pattern hf_pattern;

/* A dot matches a newline too. The caller frees *out, which is NULL on failure. */
hf_status hf_pattern_compile(hf_pattern **out, const char *source, hf_error *err);
void hf_pattern_free(hf_pattern *pattern);

/* Whether it matches anywhere in the text. NULL matches nothing. For one thread at a time. */
bool hf_pattern_matches(const hf_pattern *pattern, hf_text text);

/*
 * Fails if a search has been given up, as one for `(a+)+$` may be. From then on the pattern
 * matches nothing, so match freely and check once. NULL is fine.
 */
hf_status hf_pattern_status(const hf_pattern *pattern, hf_error *err);

#endif
