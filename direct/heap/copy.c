#include "direct/heap/copy.h"

#include "base/machine.h"
#include "base/phase.h"
#include "base/units.h"
#include "direct/memory/process.h"
#include "direct/memory/stop.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_THREADS = 8, PIECE_BYTES = 2 << 20 };

/* A full collection of a heap of many gigabytes takes some seconds. */
static const double PATIENCE_SECONDS = 20;

/* Heaps come and go, so a wait for the known ones ends after this many looks. */
enum { LOOKS = 200, LOOK_MICROSECONDS = 250 };

/* A part of the buffer, and where its bytes come from. */
typedef struct {
    uint8_t *bytes;
    uint64_t address;
    size_t length;
} piece;

typedef struct {
    hf_heap_copy *copy;
    HF_ARRAY(piece) pieces;
    atomic_size_t next;
    atomic_bool has_roots_reader, has_failed;
    _Atomic(const char *) missing_part;
} transfer;

void hf_release_page(const hf_page_header *page)
{
    (void)madvise(page->bytes, hf_page_room(page), MADV_DONTNEED);
}

static void drop_buffer(hf_heap_copy *copy)
{
    if (copy->buffer)
        (void)munmap(copy->buffer, copy->buffer_bytes + HF_FIELD_REACH);
    copy->buffer = NULL;
    copy->buffer_bytes = copy->touched_bytes = 0;
    copy->is_spilled = false;
}

static void drop_roots(hf_heap_copy *copy)
{
    while (copy->roots.count)
        hf_roots_clear(&copy->roots.items[--copy->roots.count]);
}

void hf_heap_copy_clear(hf_heap_copy *copy)
{
    drop_buffer(copy);
    drop_roots(copy);
    hf_free(copy->roots.items);
    hf_found_heaps_clear(&copy->heaps);
    hf_free(copy->used_halves.items);
    *copy = (hf_heap_copy){0};
}

static uint64_t page_bytes_of(const hf_found_heaps *heaps)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < heaps->count; i++)
        bytes += heaps->items[i].page_bytes;
    return bytes;
}

/*
 * If we share a container with the program and run it out of memory, the kernel kills the largest
 * process, which is the program. The graph of a heap of small objects takes twice their bytes.
 * That of an urgent copy is built after the program has ended, so less is left for its growth.
 */
static hf_status check_room(const hf_heap_copy *copy, hf_error *err)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < copy->heaps.count; i++)
        largest = HF_MAX(largest, copy->heaps.items[i].used_bytes);
    uint64_t page_bytes = page_bytes_of(&copy->heaps);
    uint64_t needed = page_bytes - HF_MIN(page_bytes, copy->touched_bytes) +
                      (copy->is_urgent ? largest / 2 : 2 * largest);
    hf_memory_bound room = hf_memory_room(getpid());
    if (needed <= room.bytes)
        return HF_OK;
    return hf_fail(
        err, HF_LIMIT, HF_NO_OFFSET,
        "heapflame needs up to %s to read this heap, and %s leaves it only %s\nRun heapflame outside the program's container, such as on the host or with `kubectl debug`, or allow more memory.",
        hf_bytes_text((int64_t)needed).text, room.origin, hf_bytes_text((int64_t)room.bytes).text);
}

/*
 * An urgent copy gets part of its memory while the program stands still. A virtual machine gives
 * its free huge pages back to its host, and fetching them again takes several times as long as
 * getting small pages. It has only some hundred megabytes of those at hand, though.
 */
static bool wants_huge_pages(const hf_heap_copy *copy, uint64_t bytes)
{
    enum { LARGE_BYTES = 512 << 20 };
    return !copy->is_urgent || bytes >= LARGE_BYTES;
}

/* The buffer is not from hf_alloc, since its pages go back to the system one by one. */
static hf_status make_buffer(hf_heap_copy *copy, uint64_t bytes, hf_error *err)
{
    void *buffer = copy->buffer ? mremap(copy->buffer, copy->buffer_bytes + HF_FIELD_REACH,
                                         bytes + HF_FIELD_REACH, MREMAP_MAYMOVE)
                                : mmap(NULL, bytes + HF_FIELD_REACH, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED)
        return hf_fail(err, HF_LIMIT, HF_NO_OFFSET, "cannot get %s for a copy of the heap: %s",
                       hf_bytes_text((int64_t)bytes).text, strerror(errno));
    /* Advice on a part of the buffer would bar mremap. */
    (void)madvise(buffer, bytes + HF_FIELD_REACH,
                  wants_huge_pages(copy, bytes) ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    copy->buffer = buffer;
    copy->buffer_bytes = bytes;
    return HF_OK;
}

/* An urgent copy gets its memory only as it uses it, so each of them checks for room. */
static hf_status fit_buffer(hf_heap_copy *copy, hf_error *err)
{
    enum { GROWTH_BYTES = 64 << 20 };
    uint64_t bytes = page_bytes_of(&copy->heaps);
    if (bytes <= (copy->is_urgent ? copy->touched_bytes : copy->buffer_bytes))
        return HF_OK;
    hf_status status = check_room(copy, err);
    if (status == HF_OK && bytes > copy->buffer_bytes)
        status = make_buffer(copy, bytes + bytes / 4 + GROWTH_BYTES, err);
    return status;
}

/* A page may have holes, such as the guards around code, so it is copied mapping by mapping. */
static void add_pieces(transfer *t, const hf_page_header *page)
{
    const hf_space *space = t->copy->space;
    for (size_t i = hf_space_mapping_from(space, page->start);
         i < space->mappings.count && space->mappings.items[i].start < page->end; i++) {
        uint64_t end = HF_MIN(space->mappings.items[i].end, page->end);
        for (uint64_t at = HF_MAX(space->mappings.items[i].start, page->start); at < end;
             at += PIECE_BYTES)
            HF_PUSH(&t->pieces,
                    (piece){page->bytes + (at - page->base), at, HF_MIN(end - at, PIECE_BYTES)});
    }
}

static bool is_collecting(const hf_heap_copy *copy)
{
    for (size_t i = 0; i < copy->heaps.count; i++)
        if (hf_heap_is_collecting(copy->heaps.items[i].address, copy->space, copy->layout))
            return true;
    return false;
}

/* Returns the name of the part that cannot be found, or NULL. */
static const char *read_all_roots(hf_heap_copy *copy)
{
    drop_roots(copy);
    const char *part = NULL;
    for (size_t i = 0; !part && i < copy->heaps.count; i++) {
        hf_roots roots;
        part = hf_read_roots(&roots, copy->space, copy->layout, &copy->heaps.items[i]);
        if (copy->wants_samples)
            roots.samples =
                hf_read_heap_samples(copy->space, copy->heaps.items[i].address, &roots.weak);
        HF_PUSH(&copy->roots, roots);
    }
    return part;
}

static void copy_on_thread(void *context)
{
    transfer *t = context;
    if (!atomic_exchange(&t->has_roots_reader, true))
        t->missing_part = read_all_roots(t->copy);
    for (size_t i; !t->missing_part && (i = t->next++) < t->pieces.count;) {
        piece p = t->pieces.items[i];
        if (!hf_space_read(p.bytes, t->copy->space, p.address, p.length))
            t->has_failed = true;
    }
}

/* The process must stand still. */
static hf_status copy_heaps(hf_heap_copy *copy, hf_error *err)
{
    transfer t = {.copy = copy};
    uint8_t *next = copy->buffer;
    for (size_t h = 0; h < copy->heaps.count; h++) {
        for (size_t i = 0; i < copy->heaps.items[h].pages.count; i++) {
            hf_page_header *page = &copy->heaps.items[h].pages.items[i];
            page->bytes = next;
            next += hf_page_room(page);
            add_pieces(&t, page);
        }
    }
    hf_run_on_threads((hf_job){copy_on_thread, &t}, MOST_THREADS);
    hf_free(t.pieces.items);
    copy->touched_bytes = HF_MAX(copy->touched_bytes, (size_t)(next - copy->buffer));
    if (t.missing_part)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET, "cannot find the %s of a heap",
                       t.missing_part);
    /* Another try would stop the program for as long again, and find the same. */
    if (t.has_failed)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot read a page of the heap");
    return HF_OK;
}

hf_status hf_copy_core_heap(hf_heap_copy *out, const hf_space *space, const hf_layout *layout,
                            hf_found_heap *heap, hf_error *err)
{
    *out = (hf_heap_copy){.space = space, .layout = layout};
    HF_PUSH(&out->heaps, *heap);
    *heap = (hf_found_heap){0};
    if (is_collecting(out))
        return hf_fail(
            err, HF_MALFORMED, HF_NO_OFFSET,
            "the process was in the middle of a garbage collection, so its heap cannot be read\nThe core of another crash can probably be read.");
    hf_status status = check_room(out, err);
    if (status == HF_OK)
        status = make_buffer(out, page_bytes_of(&out->heaps), err);
    return status == HF_OK ? copy_heaps(out, err) : status;
}

hf_status hf_find_live_heaps(hf_found_heaps *heaps, hf_space *space, const hf_layout *layout,
                             hf_error *err)
{
    hf_status status = hf_space_refresh(space, err);
    if (status != HF_OK)
        return status;
    hf_find_heaps(heaps, space, layout);
    if (!heaps->count)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "process %d has no JavaScript heap\nIt may be just starting, or ending.",
                       space->pid);
    return HF_OK;
}

/* One stop of the process. */
typedef struct {
    hf_heap_copy *copy;
    hf_space *space;
    hf_status status;
    hf_error *err;
} attempt;

/* The isolate of a worker that is starting or ending may have no thread. */
static void drop_threadless_workers(hf_heap_copy *copy)
{
    for (size_t i = copy->heaps.count; i-- > 1;)
        if (!hf_thread_of_heap(copy->space, &copy->heaps.items[i]))
            hf_drop_worker_heap(&copy->heaps, copy->heaps.items[i].address);
}

static hf_used_half *used_half_of(hf_heap_copy *copy, uint64_t heap)
{
    for (size_t i = 0; i < copy->used_halves.count; i++)
        if (copy->used_halves.items[i].heap == heap)
            return &copy->used_halves.items[i];
    HF_PUSH(&copy->used_halves, (hf_used_half){.heap = heap});
    return &HF_LAST(&copy->used_halves);
}

static void reuse(hf_heap_copy *copy, const hf_space *space, const hf_layout *layout)
{
    if (copy->is_spilled)
        drop_buffer(copy);
    copy->space = space;
    copy->layout = layout;
}

hf_status hf_copy_stopped_heaps(hf_heap_copy *out, hf_space *space, const hf_layout *layout,
                                hf_error *err)
{
    reuse(out, space, layout);
    hf_status status = hf_find_live_heaps(&out->heaps, space, layout, err);
    if (status != HF_OK)
        return status;
    drop_threadless_workers(out);
    hf_drop_worker_heap(&out->heaps, out->ignored_heap);
    if (is_collecting(out))
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "process %d has done nothing but collect garbage for %.0f seconds",
                       space->pid, PATIENCE_SECONDS);
    for (size_t i = 0; out->is_urgent && i < out->heaps.count; i++)
        hf_drop_unreached_pages(&out->heaps.items[i], space,
                                used_half_of(out, out->heaps.items[i].address));
    status = fit_buffer(out, err);
    if (status != HF_OK)
        return status;
    /* If two threads first touch one huge page at once, the kernel clears a page for each. */
    hf_touch_buffer(out, page_bytes_of(&out->heaps));
    return copy_heaps(out, err);
}

static void make_attempt(void *context)
{
    attempt *a = context;
    a->status = hf_copy_stopped_heaps(a->copy, a->space, a->copy->layout, a->err);
}

/* With this unit, each range that a thread takes is a few huge pages. */
enum { UNIT_BYTES = 64 };

static void touch_range(void *context, size_t first, size_t end)
{
    volatile uint8_t *buffer = context;
    for (size_t at = first * UNIT_BYTES; at < end * UNIT_BYTES; at += HF_SYSTEM_PAGE_BYTES)
        buffer[at] = 0;
}

void hf_touch_buffer(hf_heap_copy *copy, uint64_t bytes)
{
    bytes = HF_MIN(bytes, copy->buffer_bytes);
    if (bytes <= copy->touched_bytes || copy->is_spilled)
        return;
    hf_run_ranges((bytes - copy->touched_bytes) / UNIT_BYTES, touch_range,
                  copy->buffer + copy->touched_bytes);
    copy->touched_bytes = bytes;
}

/* It goes piece by piece, since the system's cache has each piece too until it is on the disk. */
hf_status hf_spill_buffer(hf_heap_copy *copy, const char *folder, hf_error *err)
{
    char *path = hf_format("%s/copy-XXXXXX", folder);
    int file = mkstemp(path);
    bool is_whole = file >= 0 && unlink(path) == 0;
    size_t bytes = copy->touched_bytes / HF_SYSTEM_PAGE_BYTES * HF_SYSTEM_PAGE_BYTES;
    for (size_t at = 0; is_whole && at < bytes; at += PIECE_BYTES) {
        size_t length = HF_MIN(bytes - at, PIECE_BYTES);
        errno = ENOSPC; /* a short write sets none */
        is_whole = write(file, copy->buffer + at, length) == (ssize_t)length &&
                   mmap(copy->buffer + at, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
                        file, (off_t)at) != MAP_FAILED;
    }
    copy->is_spilled = true;
    hf_status status = HF_OK;
    if (!is_whole || fdatasync(file) != 0)
        status =
            hf_fail(err, HF_LIMIT, HF_NO_OFFSET,
                    "memory ran short, and the copy of the heap could not be moved to a file: %s",
                    strerror(errno));
    if (file >= 0)
        close(file);
    hf_free(path);
    return status;
}

/* Fresh memory costs several times as much as the copy, so we take it while the program runs. */
static hf_status prepare(hf_heap_copy *copy, hf_space *space, hf_error *err)
{
    hf_status status = hf_find_live_heaps(&copy->heaps, space, copy->layout, err);
    if (status != HF_OK || copy->is_urgent)
        return status;
    status = fit_buffer(copy, err);
    if (status == HF_OK)
        hf_touch_buffer(copy, page_bytes_of(&copy->heaps));
    return status;
}

static bool await_quiet(const hf_heap_copy *copy)
{
    for (int look = 0; look < LOOKS; look++) {
        if (!is_collecting(copy))
            return true;
        (void)usleep(LOOK_MICROSECONDS);
    }
    return false;
}

hf_status hf_copy_live_heaps(hf_heap_copy *out, hf_space *space, const hf_layout *layout,
                             hf_error *err)
{
    /* Each try stops the program for some milliseconds. Bad luck does not come this often. */
    enum { MOST_STOPS = 50, REST_MICROSECONDS = 5000 };
    reuse(out, space, layout);
    double deadline = hf_now_seconds() + PATIENCE_SECONDS;
    for (int stops = 1;; stops++) {
        bool knows_heaps = out->is_urgent && out->heaps.count; /* from its last use */
        hf_status status = knows_heaps ? HF_OK : prepare(out, space, err);
        while (status == HF_OK && !await_quiet(out) && hf_now_seconds() < deadline)
            status = prepare(out, space, err);
        if (status != HF_OK)
            return status;

        attempt a = {.copy = out, .space = space, .err = err};
        hf_phase phase = hf_phase_begin("the program's pause");
        status = hf_while_stopped(space, (hf_job){make_attempt, &a}, err);
        out->pause_seconds = hf_now_seconds() - phase.start_seconds;
        hf_phase_end(phase);
        if (status != HF_OK)
            return status;
        if (a.status != HF_MALFORMED || stops == MOST_STOPS || hf_now_seconds() > deadline)
            return a.status;
        (void)usleep(REST_MICROSECONDS);
    }
}
