/* Questions about the calls in an index. */
#ifndef HF_JS_CALLS_H
#define HF_JS_CALLS_H

#include "js/index.h"

/* NULL unless the token is a callee. */
const hf_js_call *hf_call_at(const hf_js_index *index, uint32_t callee);

/* The text of the first argument, if that is a string literal and nothing more; else empty text. */
hf_text hf_first_string_argument(const hf_outline *outline, const hf_js_call *call);

/* The same, if other arguments follow: the event in `bus.on('update', f)`. */
hf_text hf_event_argument(const hf_outline *outline, const hf_js_call *call);

/* Whether its last argument is a function that is written out there. */
bool hf_ends_in_function(const hf_outline *outline, const hf_js_call *call);

/* The `A` of `f(A, …)`, which is what JSX makes of `<A />`; or HF_NONE. */
uint32_t hf_component_argument(const hf_outline *outline, const hf_js_call *call);

/* A token of the first function that is written in its arguments or its template; or HF_NONE. */
uint32_t hf_first_function_given(const hf_outline *outline, const hf_js_call *call);

/* Adds the callee of each call that the function is an argument of: `on` in `bus.on('x', f)`. */
void hf_find_handovers(hf_indexes *out, const hf_js_index *index, uint32_t block);

#endif
