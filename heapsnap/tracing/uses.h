/*
 * A framework runs a package's component long after the app has named it, so that no frame of the
 * app is on the stack. This finds the app's line in the bundle instead.
 */
#ifndef HF_HEAPSNAP_TRACING_USES_H
#define HF_HEAPSNAP_TRACING_USES_H

#include "heapsnap/leaks/finding.h"
#include "heapsnap/tracing/locate.h"

/*
 * Takes the innermost package on the stack that the app uses. If few lines do, they become the
 * finding's `uses`, and a single one its `app_code`.
 */
void hf_find_uses_of_stack(hf_finding *finding, hf_locator *locator, hf_caught_stack stack);

#endif
