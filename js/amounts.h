/* How much an expression such as `MAX_ENTRIES` or `5 * 1000` is, as far as the source tells. */
#ifndef HF_JS_AMOUNTS_H
#define HF_JS_AMOUNTS_H

#include "js/index.h"

typedef struct {
    bool is_known;
    int64_t value;
    bool is_named_as_limit; /* as `this.max` and `options.capacity` are, whatever their value */
} hf_amount;

/* Of the tokens from `first` up to `end`. It follows constants, and multiplies. */
hf_amount hf_amount_of(const hf_js_index *index, uint32_t first, uint32_t end);

/* Whether the name, in lower case, contains any part in a list like " max limit ". */
bool hf_name_has_part(hf_text name, const char *parts);

#endif
