/*
 * Single objects and references in a few words. These show the contents of strings and keys, unless
 * the heap's `hides_values` is set. The heap must have its classes.
 */
#ifndef HF_HEAPSNAP_QUERIES_DESCRIBE_H
#define HF_HEAPSNAP_QUERIES_DESCRIBE_H

#include "heapsnap/heap.h"
#include "heapsnap/owners/slots.h"

/* A string's text, a function's name, an element's tag and attributes. */
void hf_write_object_name(hf_sink *out, const hf_heap *heap, uint32_t node);

/* A value's preview, a function's name, or else the class. It needs the heap's program. */
void hf_write_brief(hf_sink *out, const hf_heap *heap, uint32_t node);

/* "cache", "[3]", "(WeakMap value)". It needs the heap's program. */
void hf_write_edge_name(hf_sink *out, hf_slot_cache *slots, const hf_heap *heap, uint32_t holder,
                        uint32_t edge);

#endif
