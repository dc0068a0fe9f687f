/* JavaScript's regular expressions, over text with a length. */
#ifndef HF_BASE_PATTERN_H
#define HF_BASE_PATTERN_H

#include "base/error.h"

typedef struct hf_pattern hf_pattern;

/*
 * As with the flag `s`, a dot matches a newline too. Also takes the forms of pattern_syntax.h.
 * The caller frees *out, which is NULL on failure.
 */
hf_status hf_pattern_compile(hf_pattern **out, const char *source, hf_error *err);
void hf_pattern_free(hf_pattern *pattern);

/* Whether it matches anywhere in the text. NULL matches nothing. For one thread at a time. */
bool hf_pattern_matches(const hf_pattern *pattern, hf_text text);

#endif
