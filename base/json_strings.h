/* Reads a JSON array of strings into a table. */
#ifndef HF_BASE_JSON_STRINGS_H
#define HF_BASE_JSON_STRINGS_H

#include "base/json.h"
#include "base/strings.h"

/* Appends the items of the next value, which must be such an array, up to the first failure. */
void hf_json_strings(hf_json *json, hf_strings *out);

#endif
