/* Finds calls: of a method, through a variable, or into a package. Each adds to `out`. */
#ifndef HF_HEAPSNAP_SOURCE_USES_H
#define HF_HEAPSNAP_SOURCE_USES_H

#include "heapsnap/source/sources.h"

/* These leave out functions that have not run. */

/* Calls like `variable.a.b.method(…)`. */
void hf_find_calls_through(hf_spots *out, hf_sources *sources, hf_spot declaration, hf_text method);

/* Calls like `object.method(…)`, anywhere. A NULL `object` stands for any. */
void hf_find_calls(hf_spots *out, hf_sources *sources, const char *object, const char *method);

/* `new Name(…)` and `new a.Name(…)`, anywhere. */
void hf_find_constructions(hf_spots *out, hf_sources *sources, const char *class_name);

/* `import(…)` of more than a constant, anywhere. */
void hf_find_computed_imports(hf_spots *out, hf_sources *sources);

/* Calls like `a.on('event', b)` in one script, with any of `methods` and no function written out.
 */
void hf_find_subscriptions(hf_spots *out, hf_sources *sources, uint32_t script, const char *methods,
                           hf_text event);

/* The `event` of such a call, given its `on`; or empty text. */
hf_text hf_event_of_call(hf_sources *sources, hf_spot callee);

/* These find only calls in functions that may run often, and none where there are many. */

/* `variable(…)`, `variable.a.b(…)` and `new variable(…)`. */
void hf_find_variable_uses(hf_spots *out, hf_sources *sources, hf_spot declaration);

/* The same in the app's code, for every name that it has from the package. */
void hf_find_package_uses(hf_spots *out, hf_sources *sources, hf_text package);

/* The package that the `a` of a call `a.b.c(…)` comes from, given its `c`; or empty text. */
hf_text hf_package_of_callee(hf_sources *sources, hf_spot callee);

#endif
