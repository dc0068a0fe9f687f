/* A line of source to quote in what is shared. A password may be written in it. */
#ifndef HF_JS_MASK_H
#define HF_JS_MASK_H

#include "base/sink.h"

/*
 * Writes `line`, which is a part of `script`, with "…" for the text of each string, template,
 * RegExp and long number, and without comments.
 */
void hf_write_masked_line(hf_sink *out, hf_text script, hf_text line);

#endif
