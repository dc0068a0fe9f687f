/* The lines of a function that can allocate. Lines count from 1, and the caller frees the items. */
#ifndef HF_JS_ALLOCATIONS_H
#define HF_JS_ALLOCATIONS_H

#include "js/index.h"

/*
 * Those that may make an object or a string, or let one grow. Any call is among them, since V8
 * counts what an inlined function allocates as its caller's.
 */
hf_indexes hf_allocating_lines(const hf_js_index *index, uint32_t block);

/* Those that call a function, a method or a constructor of this name. */
hf_indexes hf_calling_lines(const hf_js_index *index, uint32_t block, hf_text name);

#endif
