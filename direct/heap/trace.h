/*
 * Marks the objects that the roots keep alive. That leaves garbage out without a collection, and it
 * needs only each object's size and which of its fields are weak.
 */
#ifndef HF_DIRECT_HEAP_TRACE_H
#define HF_DIRECT_HEAP_TRACE_H

#include "direct/heap/mark.h"
#include "direct/heap/stack.h"

/*
 * The caller frees the items of `weak_tables`. Read-only objects are marked, but not followed.
 * Another thread may raise `most_threads` meanwhile.
 */
hf_traced hf_trace_heap(const hf_objects *objects, const hf_roots *roots, const hf_locals *locals,
                        const atomic_uint *most_threads);

/* Whether it is an entry of a FinalizationRegistry whose target the next collection will free. */
static inline bool hf_awaits_finalizer(const hf_objects *objects, hf_object object)
{
    if (object.type != objects->layout->type.weak_cell)
        return false;
    uint64_t target = hf_word_of(object, objects->layout->at.weak_cell.target);
    const hf_page *page = hf_is_strong(target) ? hf_page_of(objects, target) : NULL;
    return page && !hf_is_read_only(page) && !hf_is_marked(page, target);
}

/* The offset of a weak table's first key. Each key is followed by its value. */
static inline uint64_t hf_first_weak_entry(const hf_layout *layout)
{
    return layout->at.array.items + (uint64_t)HF_TABLE_HEADER_WORDS * HF_WORD_BYTES;
}

enum { HF_WEAK_ENTRY_BYTES = 2 * HF_WORD_BYTES };

#endif
