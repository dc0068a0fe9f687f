/* Finds what the JavaScript frames on a thread's stack hold. */
#ifndef HF_DIRECT_HEAP_STACK_H
#define HF_DIRECT_HEAP_STACK_H

#include "direct/heap/objects.h"
#include "direct/heap/roots.h"

typedef struct {
    uint64_t function; /* whose frame it is, or 0 where only V8's own code is running */
    uint64_t object;
} hf_local;

typedef HF_ARRAY(hf_local) hf_locals;

/*
 * The outermost frame's come first. A slot that a function no longer uses may still point to an
 * object, so a few of these can be dead. The caller frees the items.
 */
hf_locals hf_find_locals(const hf_objects *objects, const hf_roots *roots);

#endif
