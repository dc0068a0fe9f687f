/* Copies the places outside a heap's pages that keep its objects alive. */
#ifndef HF_DIRECT_HEAP_ROOTS_H
#define HF_DIRECT_HEAP_ROOTS_H

#include "direct/heap/pages.h"
#include "direct/heap/samples.h"

/* The roots that V8 keeps lists of. */
typedef enum {
    HF_ROOTS_STRONG, /* the table of roots, and the object caches */
    HF_ROOTS_GLOBAL_HANDLES,
    HF_ROOTS_MICROTASKS,
    HF_ROOTS_LOCAL_HANDLES,
    HF_ROOT_KINDS,
} hf_root_kind;

typedef struct {
    hf_words listed[HF_ROOT_KINDS]; /* not every word is a pointer */
    hf_thread thread;
    hf_words stack;          /* from the thread's stack pointer up */
    hf_weak_handles weak;    /* no roots, but in the same list as the global handles */
    hf_heap_samples samples; /* left for the caller to fill */
} hf_roots;

/*
 * The process must stand still. Returns NULL, or the part that could not be read, such as "stack".
 * The caller clears *out in either case.
 */
const char *hf_read_roots(hf_roots *out, const hf_space *space, const hf_layout *layout,
                          const hf_found_heap *heap);
void hf_roots_clear(hf_roots *roots);

/* Whether a Heap is at this address, as far as its first global handles show. */
bool hf_has_global_handles(const hf_space *space, const hf_layout *layout, uint64_t heap);

/* The thread that runs the heap's isolate, or NULL. */
const hf_thread *hf_thread_of_heap(const hf_space *space, const hf_found_heap *heap);

#endif
