/* Finds V8's heaps in an address space, by their pages. */
#ifndef HF_DIRECT_HEAP_PAGES_H
#define HF_DIRECT_HEAP_PAGES_H

#include "base/map.h"
#include "direct/layout/layout.h"
#include "direct/memory/space.h"

enum { HF_SYSTEM_PAGE_BYTES = 4096 };

typedef struct {
    uint64_t base;       /* a multiple of HF_PAGE_BYTES */
    uint64_t record;     /* where V8 describes it: at its base, or elsewhere */
    uint64_t start, end; /* of its objects */
    uint64_t heap;       /* 0 for a read-only page, which all heaps share */
    uint64_t owner;      /* its space */
    uint64_t allocated_bytes;
    bool is_young;  /* such a page always claims to be full */
    bool is_empty;  /* a young one that is about to be left out */
    uint8_t *bytes; /* from its base, once it is copied */
} hf_page_header;

/* The heap of one isolate: the main thread's, or a worker's. */
typedef struct {
    uint64_t address;     /* of V8's Heap */
    uint64_t stack_limit; /* how far down its thread's stack may grow */
    bool is_main;
    uint64_t used_bytes;   /* V8's own count, without the young generation */
    uint64_t limit_bytes;  /* of that count, or 0 if it is not known */
    uint64_t top;          /* where its next object will go, or 0 if it has not chosen a place */
    uint64_t top_address;  /* where V8 keeps that, or 0 if it is not known */
    uint64_t mapped_bytes; /* of all its pages */
    uint64_t page_bytes;   /* of those below */
    HF_ARRAY(hf_page_header)
    pages; /* in rising order, with the read-only ones and no empty young ones */
} hf_found_heap;

typedef HF_ARRAY(hf_found_heap) hf_found_heaps;

/* Replaces the list by the heaps that are there now, with the main thread's first. */
void hf_find_heaps(hf_found_heaps *heaps, const hf_space *space, const hf_layout *layout);
void hf_found_heaps_clear(hf_found_heaps *heaps);

/* Takes a worker's heap off the list, if it is there. */
void hf_drop_worker_heap(hf_found_heaps *heaps, uint64_t address);

/* What is known of the half of a young generation that V8 allocates from. Zeroed, nothing is. */
typedef struct {
    uint64_t heap;
    uint64_t address; /* of its structure */
    uint64_t cursor;  /* of the word there that names its current page */
} hf_used_half;

/*
 * Leaves out the young pages that V8 has yet to allocate from, which can be half of a copy. The
 * process must stand still, between two collections. The caller keeps `half` between calls.
 */
void hf_drop_unreached_pages(hf_found_heap *heap, const hf_space *space, hf_used_half *half);

bool hf_heap_is_collecting(uint64_t heap, const hf_space *space, const hf_layout *layout);

/* What is kept between two of the calls below. The caller sets the addresses, and clears the map.
 */
typedef struct {
    uint64_t heap, top_address;
    hf_map
        positions; /* by a page's record: how many pages after the then current one V8 fills it */
} hf_young_half;

/*
 * How much V8 can still allocate before it next collects the young generation. This takes few
 * calls, and the process may run. False if it cannot be told at the moment.
 */
bool hf_read_young_room(uint64_t *out, hf_young_half *young, const hf_space *space,
                        const hf_layout *layout);

/* The room that a copy of the page takes. It is whole pages of the system, to be released alone. */
static inline size_t hf_page_room(const hf_page_header *page)
{
    const uint64_t slack = HF_SYSTEM_PAGE_BYTES - 1;
    return (page->end - page->base + slack) & ~slack;
}

static inline uint64_t hf_heap_field(uint64_t heap, hf_heap_offset offset)
{
    return heap + (uint64_t)(int64_t)offset;
}

static inline uint64_t hf_load64(const uint8_t *bytes)
{
    uint64_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint32_t hf_load32(const uint8_t *bytes)
{
    uint32_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint16_t hf_load16(const uint8_t *bytes)
{
    uint16_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return value;
}

#endif
