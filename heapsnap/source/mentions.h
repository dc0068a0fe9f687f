/*
 * Lines of a file on disk, found by their words alone. Jest and Vitest compile a file before they
 * run it, so V8's positions say nothing of its lines. Each function gives 0 unless one line fits.
 */
#ifndef HF_HEAPSNAP_SOURCE_MENTIONS_H
#define HF_HEAPSNAP_SOURCE_MENTIONS_H

#include "base/text.h"

/*
 * `x.property = …`, or `{ property: … }`, unless it clears the property. Of several, the one whose
 * value has this name.
 */
uint32_t hf_line_that_sets(hf_text path, hf_text property, hf_text value);

/* `const name = …`, or `function name`. */
uint32_t hf_line_that_declares(hf_text path, hf_text name);

/* A call of any function in a list like " on once ". */
uint32_t hf_line_that_calls(hf_text path, const char *callees);

#endif
