/* Marks the objects that strong pointers lead to, and adds up their sizes. */
#ifndef HF_DIRECT_HEAP_MARK_H
#define HF_DIRECT_HEAP_MARK_H

#include "direct/heap/objects.h"

#include <stdatomic.h>

typedef struct {
    hf_words weak_tables;   /* of the live WeakMaps and WeakSets */
    uint64_t bytes;         /* of all live objects */
    uint64_t outside_bytes; /* the contents of their ArrayBuffers and external strings */
    hf_words weak_cells;    /* the entries of FinalizationRegistries, only while tracing */
    uint64_t pointers;      /* in all live objects */
    uint64_t buffers;       /* live ArrayBuffers */
    uint64_t bad_pointers;  /* to no object, from the roots that V8 lists */
    bool is_abandoned;      /* the objects add up to more than their pages */
} hf_traced;

typedef struct hf_marking hf_marking;

/* Another thread may raise `most_threads` at any time. */
hf_marking *hf_marking_begin(const hf_objects *objects, const atomic_uint *most_threads);

/* A word that points to no object is ignored. */
void hf_mark_root(hf_marking *marking, uint64_t word);

/* A WeakMap's value is alive if its key is: now, or when the key is visited later. */
void hf_mark_weak_entry(hf_marking *marking, uint64_t key, uint64_t value);

/*
 * Marks all that the roots and entries so far lead to. Weak tables are listed but not entered. The
 * result is valid until the marking ends, and later calls add to it.
 */
const hf_traced *hf_mark_closure(hf_marking *marking);

/* Call it after a closure. The caller frees the items of `weak_tables` and `weak_cells`. */
hf_traced hf_marking_end(hf_marking *marking);

#endif
