/* A page is a 256 KiB boundary of anonymous memory whose header describes that very place. */
#include "direct/heap/pages.h"

#include "direct/heap/roots.h"

#include <stdlib.h>

enum { LONGEST_HEADER_BYTES = 64 * 1024 }; /* it may hold a bitmap and a guard */
enum { MOST_HEAPS = 4096 };

/* V8's largest objects are strings and arrays of a gigabyte. */
static const uint64_t LARGEST_PAGE_BYTES = (uint64_t)1 << 31;

typedef HF_ARRAY(hf_page_header) page_list;

/* A process has thousands of boundaries that may start a page. One call reads this many. */
enum { BATCH = 128 };

typedef struct {
    uint64_t base, record;
    bool is_writable;
    uint8_t bytes[HF_FIELD_REACH]; /* of the record */
} candidate;

/* Sets each `record`, to 0 where none can be read. */
static void read_records(candidate *candidates, size_t count, const hf_space *space,
                         const hf_page_layout *at)
{
    hf_small_read reads[BATCH];
    for (size_t i = 0; i < count; i++) {
        candidate *c = &candidates[i];
        c->record = at->is_indirect ? 0 : c->base;
        reads[i] = (hf_small_read){&c->record, c->base + at->pointer, .bytes = HF_WORD_BYTES};
    }
    hf_space_read_all(reads, at->is_indirect ? count : 0, space);

    size_t last = HF_MAX(HF_MAX(at->start, at->end), HF_MAX(at->heap, at->owner));
    size_t bytes = HF_MAX(last, at->allocated_bytes) + HF_WORD_BYTES;
    candidate *asked[BATCH];
    size_t asked_count = 0;
    for (candidate *c = candidates; c < candidates + count; c++) {
        c->record = hf_space_mapping_at(space, c->record) ? c->record : 0;
        asked[asked_count] = c;
        reads[asked_count] = (hf_small_read){c->bytes, c->record, .bytes = bytes};
        asked_count += c->record != 0;
    }
    hf_space_read_all(reads, asked_count, space);
    for (size_t i = 0; i < asked_count; i++)
        asked[i]->record = reads[i].is_read ? asked[i]->record : 0;
}

static bool parse_header(hf_page_header *out, const candidate *c, const hf_space *space,
                         const hf_page_layout *at)
{
    if (!c->record)
        return false;
    uint64_t base = c->base;
    *out = (hf_page_header){.base = base,
                            .record = c->record,
                            .start = hf_load64(c->bytes + at->start),
                            .end = hf_load64(c->bytes + at->end),
                            .heap = c->is_writable ? hf_load64(c->bytes + at->heap) : 0,
                            .owner = hf_load64(c->bytes + at->owner),
                            .allocated_bytes = hf_load64(c->bytes + at->allocated_bytes)};
    out->allocated_bytes = HF_MIN(out->allocated_bytes, out->end - out->start);
    return out->start > base && out->start - base <= LONGEST_HEADER_BYTES &&
           out->start % HF_WORD_BYTES == 0 && out->end > out->start &&
           out->end - base <= LARGEST_PAGE_BYTES && (out->heap || !c->is_writable) &&
           hf_space_mapping_at(space, out->start) &&
           (out->end - base <= HF_PAGE_BYTES || hf_space_mapping_at(space, out->end - 1));
}

static uint64_t next_boundary(uint64_t address)
{
    return (address + HF_PAGE_BYTES - 1) & ~(uint64_t)(HF_PAGE_BYTES - 1);
}

/* The next boundaries of anonymous memory, from `base`. Returns how many there are. */
static size_t list_candidates(candidate *out, const hf_space *space, uint64_t base)
{
    size_t count = 0;
    for (size_t i = hf_space_mapping_from(space, base); i < space->mappings.count && count < BATCH;
         i++) {
        hf_mapping mapping = space->mappings.items[i];
        if (mapping.is_file || mapping.end > HF_ADDRESS_LIMIT)
            continue;
        for (base = HF_MAX(base, next_boundary(mapping.start)); base < mapping.end && count < BATCH;
             base += HF_PAGE_BYTES) {
            out[count].base = base;
            out[count++].is_writable = mapping.is_writable;
        }
    }
    return count;
}

static page_list find_pages(const hf_space *space, const hf_page_layout *at)
{
    page_list pages = {0};
    candidate *candidates = HF_NEW(candidate, BATCH);
    uint64_t base = 0;
    for (size_t count; (count = list_candidates(candidates, space, base));) {
        read_records(candidates, count, space, at);
        for (const candidate *c = candidates; c < candidates + count; c++) {
            if (c->base < base)
                continue; /* it is inside a large page */
            hf_page_header page;
            bool is_page = parse_header(&page, c, space, at);
            if (is_page)
                HF_PUSH(&pages, page);
            base = next_boundary(is_page ? page.end : c->base + 1);
        }
    }
    hf_free(candidates);
    return pages;
}

/* The young generation is the spaces in which every page is of regular size, and full. */
static void add_up(hf_found_heap *heap)
{
    hf_map old_spaces = {0};
    for (size_t i = 0; i < heap->pages.count; i++) {
        const hf_page_header *page = &heap->pages.items[i];
        if (page->allocated_bytes < page->end - page->start ||
            page->end - page->base != HF_PAGE_BYTES)
            hf_map_put(&old_spaces, page->owner % HF_ADDRESS_LIMIT, true);
    }
    for (size_t i = 0; i < heap->pages.count; i++) {
        hf_page_header *page = &heap->pages.items[i];
        page->is_young = page->heap && !hf_map_has(&old_spaces, page->owner % HF_ADDRESS_LIMIT);
        heap->used_bytes += page->heap && !page->is_young ? page->allocated_bytes : 0;
        heap->page_bytes += hf_page_room(page);
    }
    heap->mapped_bytes = heap->page_bytes;
    hf_map_clear(&old_spaces);
}

static const hf_page_header *page_around(const hf_found_heap *heap, uint64_t start, uint64_t end)
{
    for (size_t i = 0; i < heap->pages.count; i++) {
        const hf_page_header *page = &heap->pages.items[i];
        if (page->heap && page->start <= start && end <= page->end)
            return page;
    }
    return NULL;
}

/*
 * Compiled code allocates from a start, a top and a limit near the start of the Isolate. Those of
 * the young generation come first, and no other three words there are untagged and in one page.
 */
static void find_top(hf_found_heap *heap, const hf_space *space, const hf_layout *layout)
{
    uint64_t words[128];
    uint64_t address = hf_heap_field(heap->address, layout->isolate.roots_start);
    if (!hf_space_read(words, space, address, sizeof words))
        return;
    for (const uint64_t *at = words; at + 3 <= words + HF_COUNT(words); at++) {
        bool is_plausible =
            at[0] <= at[1] && at[1] <= at[2] && (at[0] | at[1] | at[2]) % HF_WORD_BYTES == 0;
        const hf_page_header *page = is_plausible ? page_around(heap, at[0], at[2]) : NULL;
        if (page) {
            heap->top = at[1];
            heap->top_address =
                page->is_young ? address + (uint64_t)(at + 1 - words) * HF_WORD_BYTES : 0;
            return;
        }
    }
}

/* The young page that V8 allocates from, or NULL. */
static const hf_page_header *current_page(const hf_found_heap *heap)
{
    const hf_page_header *page = page_around(heap, heap->top, heap->top);
    return page && page->is_young ? page : NULL;
}

static void drop_empty_pages(hf_found_heap *heap)
{
    size_t kept = 0;
    for (size_t i = 0; i < heap->pages.count; i++) {
        hf_page_header page = heap->pages.items[i];
        if (page.is_empty)
            heap->page_bytes -= hf_page_room(&page);
        else
            heap->pages.items[kept++] = page;
    }
    heap->pages.count = kept;
}

/*
 * The young generation has two halves, whose structures lie side by side. Between collections, all
 * of its objects are in the half that it allocates from. The other can be a quarter of all pages.
 */
static void drop_empty_half(hf_found_heap *heap, uint64_t used_half)
{
    enum { MOST_APART_BYTES = 512 };
    for (size_t i = 0; used_half && i < heap->pages.count; i++) {
        hf_page_header *page = &heap->pages.items[i];
        uint64_t apart = HF_MAX(page->owner, used_half) - HF_MIN(page->owner, used_half);
        page->is_empty = page->is_young && apart && apart <= MOST_APART_BYTES;
    }
    drop_empty_pages(heap);
}

static hf_page_header *page_with_record(const hf_found_heap *heap, uint64_t owner, uint64_t record)
{
    for (size_t i = 0; record && i < heap->pages.count; i++)
        if (heap->pages.items[i].record == record && heap->pages.items[i].owner == owner)
            return &heap->pages.items[i];
    return NULL;
}

/* The link to the next page is followed by one to the previous. 0 if the page is the last. */
static size_t find_next_link(const hf_space *space, const hf_page_header *page)
{
    uint64_t words[48]; /* of the record, which has both links within these */
    if (!hf_space_read(words, space, page->record, sizeof words))
        return 0;
    for (size_t i = 1; i < HF_COUNT(words); i++)
        if (words[i] > HF_PAGE_BYTES &&
            hf_space_word(space, words[i] + (i + 1) * HF_WORD_BYTES) == page->record)
            return i * HF_WORD_BYTES;
    return 0;
}

static void drop_pages_after(hf_found_heap *heap, const hf_space *space, const hf_page_header *page)
{
    size_t link = find_next_link(space, page);
    while (link) {
        hf_page_header *next =
            page_with_record(heap, page->owner, hf_space_word(space, page->record + link));
        if (!next || next->is_empty)
            break;
        next->is_empty = true;
        page = next;
    }
    drop_empty_pages(heap);
}

/*
 * Finds the field of V8's SemiSpace that points to its current page. 0 if that page is the first or
 * the last, since other fields point to those too.
 */
static uint64_t find_cursor(const hf_space *space, const hf_page_header *current)
{
    uint64_t words[32];
    size_t link = find_next_link(space, current);
    if (!link || !hf_space_word(space, current->record + link + HF_WORD_BYTES) ||
        !hf_space_read(words, space, current->owner, sizeof words))
        return 0;
    for (size_t i = 0; i < HF_COUNT(words); i++)
        if (words[i] == current->record)
            return current->owner + i * HF_WORD_BYTES;
    return 0;
}

/*
 * V8 fills the used half in the order of a list, so all pages after the current one are empty.
 * After a collection or a call for heap statistics, `top` is 0. The current page is then read from
 * the field that an earlier copy found, which stays put: the halves swap only their pages.
 */
void hf_drop_unreached_pages(hf_found_heap *heap, const hf_space *space, hf_used_half *half)
{
    const hf_page_header *current = current_page(heap);
    bool has_halves = heap->page_bytes < heap->mapped_bytes;
    if (current && !has_halves)
        return;
    if (current) {
        bool is_known = half->cursor && hf_space_word(space, half->cursor) == current->record;
        half->address = current->owner;
        half->cursor = is_known ? half->cursor : find_cursor(space, current);
    } else {
        drop_empty_half(heap, half->address);
        uint64_t record = half->cursor ? hf_space_word(space, half->cursor) : 0;
        current = page_with_record(heap, half->address, record);
    }
    if (current && current->is_young)
        drop_pages_after(heap, space, current);
}

bool hf_heap_is_collecting(uint64_t heap, const hf_space *space, const hf_layout *layout)
{
    return (uint32_t)hf_space_word(space, hf_heap_field(heap, layout->isolate.gc_state)) != 0;
}

static void list_pages_from(hf_map *positions, const hf_space *space, const hf_page_header *page)
{
    enum { MOST_PAGES = 4096 }; /* V8 may change the list while we follow it */
    hf_map_clear(positions);
    size_t link = find_next_link(space, page);
    for (uint64_t at = page->record;
         at && at < HF_ADDRESS_LIMIT && !hf_map_has(positions, at) && positions->count < MOST_PAGES;
         at = link ? hf_space_word(space, at + link) : 0)
        hf_map_put(positions, at, positions->count);
}

/* The list takes a call for each page, so it is read again only once V8 is in the other half. */
bool hf_read_young_room(uint64_t *out, hf_young_half *young, const hf_space *space,
                        const hf_layout *layout)
{
    uint64_t top = young->top_address ? hf_space_word(space, young->top_address) : 0;
    if (!top)
        return false;
    candidate current = {next_boundary(top) - HF_PAGE_BYTES, .is_writable = true};
    read_records(&current, 1, space, &layout->page);
    hf_page_header page;
    if (!parse_header(&page, &current, space, &layout->page) || page.record >= HF_ADDRESS_LIMIT)
        return false;
    if (!hf_map_has(&young->positions, page.record))
        list_pages_from(&young->positions, space, &page);
    uint64_t pages = young->positions.count - 1 - hf_map_get(&young->positions, page.record);
    *out = next_boundary(top) - top + pages * HF_PAGE_BYTES;
    if (!hf_heap_is_collecting(young->heap, space, layout))
        return true;
    hf_map_clear(&young->positions);
    return false;
}

static uint64_t find_limit(uint64_t heap, const hf_space *space, const hf_isolate_layout *at)
{
    if (!at->old_limit.is_known)
        return 0;
    uint64_t word = hf_space_word(space, hf_heap_field(heap, at->old_limit.at));
    return at->old_limit.is_indirect ? hf_space_word(space, word + at->old_limit.inside) : word;
}

/* The main thread's stack is above those of all other threads. */
static int by_stack(const void *a, const void *b)
{
    return HF_ORDER(((const hf_found_heap *)b)->stack_limit,
                    ((const hf_found_heap *)a)->stack_limit);
}

void hf_find_heaps(hf_found_heaps *heaps, const hf_space *space, const hf_layout *layout)
{
    hf_found_heaps_clear(heaps);
    page_list pages = find_pages(space, &layout->page);

    /* Other data can pass for a page's header, but not for the Heap that it names as well. */
    hf_map seen = {0};
    for (size_t i = 0; i < pages.count && heaps->count < MOST_HEAPS; i++) {
        uint64_t address = pages.items[i].heap;
        if (!address || address >= HF_ADDRESS_LIMIT || hf_map_add(&seen, address, 1) > 1)
            continue;
        uint64_t stack = hf_space_word(space, hf_heap_field(address, layout->isolate.stack_limit));
        if (stack && hf_has_global_handles(space, layout, address))
            HF_PUSH(heaps, (hf_found_heap){.address = address, .stack_limit = stack});
    }
    hf_map_clear(&seen);

    for (size_t h = 0; h < heaps->count; h++) {
        hf_found_heap *heap = &heaps->items[h];
        for (size_t i = 0; i < pages.count; i++)
            if (!pages.items[i].heap || pages.items[i].heap == heap->address)
                HF_PUSH(&heap->pages, pages.items[i]);
        add_up(heap);
        find_top(heap, space, layout);
        heap->limit_bytes = find_limit(heap->address, space, &layout->isolate);
        const hf_page_header *current = current_page(heap);
        drop_empty_half(heap, current ? current->owner : 0);
    }
    hf_free(pages.items);
    if (heaps->count) {
        qsort(heaps->items, heaps->count, sizeof *heaps->items, by_stack);
        heaps->items[0].is_main = true;
    }
}

void hf_found_heaps_clear(hf_found_heaps *heaps)
{
    for (size_t i = 0; i < heaps->count; i++)
        hf_free(heaps->items[i].pages.items);
    hf_free(heaps->items);
    *heaps = (hf_found_heaps){0};
}

void hf_drop_worker_heap(hf_found_heaps *heaps, uint64_t address)
{
    size_t kept = 0;
    for (size_t i = 0; i < heaps->count; i++) {
        if (heaps->items[i].is_main || heaps->items[i].address != address)
            heaps->items[kept++] = heaps->items[i];
        else
            hf_free(heaps->items[i].pages.items);
    }
    heaps->count = kept;
}
