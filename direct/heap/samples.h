/*
 * Copies what V8's sampling heap profiler knows, if it runs. Asking V8 for that costs the program a
 * full collection, and the answer is of a later moment than the copy of the heap.
 */
#ifndef HF_DIRECT_HEAP_SAMPLES_H
#define HF_DIRECT_HEAP_SAMPLES_H

#include "base/strings.h"
#include "direct/memory/space.h"

/* A global handle that does not keep its object alive, and calls a function when that has died. */
typedef struct {
    uint64_t address, object, callback, argument;
} hf_weak_handle;

typedef HF_ARRAY(hf_weak_handle) hf_weak_handles;

/* A function in the profiler's call tree. */
typedef struct {
    uint32_t parent; /* an earlier call; HF_NONE for the root */
    uint32_t name;   /* in `names` */
    uint32_t script_id;
    uint32_t position; /* where the function starts in that script, in UTF-16 units */
} hf_sampled_call;

typedef struct {
    uint64_t object; /* which may be garbage */
    uint64_t bytes;
    uint32_t call;
} hf_heap_sample;

/* Zeroed, there are none. */
typedef struct {
    HF_ARRAY(hf_heap_sample) all;
    HF_ARRAY(hf_sampled_call) calls;
    hf_strings names;
    uint64_t interval_bytes; /* between two samples, on average */
} hf_heap_samples;

/*
 * The process must stand still. `heap` is the address of V8's Heap. There are no samples if this
 * build of V8 keeps them in another way. The caller clears the result.
 */
hf_heap_samples hf_read_heap_samples(const hf_space *space, uint64_t heap,
                                     const hf_weak_handles *handles);
void hf_heap_samples_clear(hf_heap_samples *samples);

#endif
