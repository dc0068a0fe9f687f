/* The statements that limit how many entries a holder can have. */
#ifndef HF_JS_BOUNDS_H
#define HF_JS_BOUNDS_H

#include "js/index.h"

typedef struct {
    uint32_t token;
    int64_t most_entries; /* 0 if the source does not tell */
    int64_t most_weight;  /* of a limit in bytes or the like; otherwise 0 */
} hf_js_bound;

typedef HF_ARRAY(hf_js_bound) hf_js_bounds;

/*
 * Adds each statement that trims the holder or refuses to add to it, given its accesses in order:
 *
 *     if (cache.size > MAX) cache.delete(oldest);
 *     if (errors.length < 100) errors.push(error);
 *     recent = recent.slice(-50);
 *     ring[next++ % SIZE] = sample;
 */
void hf_find_trims(hf_js_bounds *out, const hf_js_index *index, const hf_indexes *accesses);

/*
 * The limit that is passed where a variable or a field is declared: `new LRUCache({ max: 500 })`.
 * The callee must be named like a cache, unless `is_trimmed` says that its code has a bound. The
 * token is HF_NONE if there is no such limit.
 */
hf_js_bound hf_bound_at_declaration(const hf_js_index *index, uint32_t name, bool is_trimmed);

#endif
