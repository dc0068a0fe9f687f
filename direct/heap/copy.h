/* Copies the pages and roots of heaps, from a live process or from a core. */
#ifndef HF_DIRECT_HEAP_COPY_H
#define HF_DIRECT_HEAP_COPY_H

#include "direct/heap/roots.h"

typedef struct {
    const hf_space *space;
    const hf_layout *layout;
    hf_found_heaps heaps;
    HF_ARRAY(hf_roots) roots; /* of each heap */
    double pause_seconds;
    HF_ARRAY(hf_used_half) used_halves; /* for hf_drop_unreached_pages */

    /* The caller sets these. */
    bool is_urgent; /* an early copy matters more than a short pause */
    bool wants_samples;
    uint64_t ignored_heap; /* the address of a worker's, or 0 */

    uint8_t *buffer; /* all pages, followed by at least HF_FIELD_REACH readable bytes */
    size_t buffer_bytes;
    size_t touched_bytes; /* of its start, which the system has given us memory for */
    bool is_spilled;      /* that part is a file's instead */
} hf_heap_copy;

/*
 * Stops the process at a moment when no heap is being collected, and copies them all. The space and
 * the layout must outlive *out, which the caller clears in any case. It is zeroed, or an earlier
 * copy, whose memory is used again.
 */
hf_status hf_copy_live_heaps(hf_heap_copy *out, hf_space *space, const hf_layout *layout,
                             hf_error *err);

/* The same for a process that stands still. HF_MALFORMED means that the moment was a bad one. */
hf_status hf_copy_stopped_heaps(hf_heap_copy *out, hf_space *space, const hf_layout *layout,
                                hf_error *err);

/* The same for one heap of a core. This takes the heap's pages from it. */
hf_status hf_copy_core_heap(hf_heap_copy *out, const hf_space *space, const hf_layout *layout,
                            hf_found_heap *heap, hf_error *err);

/* Gets the memory for this much of the buffer now, so that a later pause need not. */
void hf_touch_buffer(hf_heap_copy *copy, uint64_t bytes);

/* Moves the buffer's contents to a nameless file in `folder`. They stay at their addresses. */
hf_status hf_spill_buffer(hf_heap_copy *copy, const char *folder, hf_error *err);

void hf_heap_copy_clear(hf_heap_copy *copy);

/* Finds the heaps of a running process. It fails if there is none. */
hf_status hf_find_live_heaps(hf_found_heaps *heaps, hf_space *space, const hf_layout *layout,
                             hf_error *err);

/* Gives the memory of a copied page back to the system. It reads as zeroes from then on. */
void hf_release_page(const hf_page_header *page);

#endif
