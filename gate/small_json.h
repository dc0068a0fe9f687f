/* What the readers of baselines and budgets share: files that people commit, merge and edit. */
#ifndef HF_GATE_SMALL_JSON_H
#define HF_GATE_SMALL_JSON_H

#include "base/json.h"

enum { HF_MAX_SMALL_JSON_BYTES = 16 << 20 };

/*
 * All of the source from its JSON on, valid until the source is next used. `what` names the kind of
 * file in errors.
 */
hf_status hf_small_json_load(hf_text *out, hf_source *in, const char *what, hf_error *err);

/* Runs `read` over the text, and reports the first failure with its line. */
hf_status hf_small_json_parse(hf_text text, void (*read)(hf_json *json, void *context),
                              void *context, hf_error *err);

/* The keys that an object may have, and those that it has had so far. */
typedef struct {
    const char *const *names;
    size_t count;
    uint32_t seen;
} hf_keys;

/* Gives the next key's number, or leaves the object. An unknown or repeated key is a failure. */
bool hf_next_known_key(hf_json *json, hf_keys *keys, size_t *number);

static inline bool hf_key_was_seen(const hf_keys *keys, size_t number)
{
    return keys->seen >> number & 1;
}

#endif
