/* What a script takes from other modules and gives to them, as an ES module or as CommonJS. */
#ifndef HF_JS_MODULES_H
#define HF_JS_MODULES_H

#include "js/index.h"

typedef struct {
    bool is_imported;
    hf_text specifier; /* "lodash/get" or "./store.js"; empty if it is computed */
} hf_js_import;

/* Where the variable at this token comes from: an `import`, a `require()` or an `await import()`.
 */
hf_js_import hf_import_of(const hf_js_index *index, uint32_t token);

/* Whether the word is `name` or `module.name`, and what it starts with is not this script's own. */
bool hf_comes_from_outside(const hf_js_index *index, uint32_t token);

/* Whether this reference is in `export const a`, `export { a }` or an assignment to `exports`. */
bool hf_is_export(const hf_outline *outline, uint32_t token);

typedef struct {
    hf_text variable, name;
} hf_js_export;

typedef HF_ARRAY(hf_js_export) hf_js_exports;

/* Those of each `export { variable as name }`. The caller frees the items. */
hf_js_exports hf_list_exports(const hf_outline *outline);

#endif
