/* Looks at the start of a file that may be JSON, to tell formats apart without consuming it. */
#ifndef HF_BASE_JSON_SNIFF_H
#define HF_BASE_JSON_SNIFF_H

#include "base/text.h"

/*
 * Whether `head` starts an object that has this key at its top level, with a value that starts
 * like `value_start`. There, whitespace is ignored and "0" stands for any digit.
 */
bool hf_json_head_has(hf_text head, const char *key, const char *value_start);

/* Where an object starts after a few lines of log output, or HF_NOT_FOUND. */
size_t hf_json_head_start(hf_text head);

#endif
