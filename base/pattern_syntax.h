/* Rewrites a pattern so that JavaScript and PCRE2 read it alike. */
#ifndef HF_BASE_PATTERN_SYNTAX_H
#define HF_BASE_PATTERN_SYNTAX_H

#include "base/sink.h"

/*
 * It takes JavaScript's syntax, and what grep -E adds that JavaScript has no use for: [[:alpha:]],
 * \< and \>, a{,3}, []a], [/\] and a lone `)`. A pattern that is wrong stays wrong.
 */
void hf_write_plain_pattern(hf_sink *out, hf_text source);

#endif
