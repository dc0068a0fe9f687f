#include "system/footprint.h"

#include "system/procfs.h"

#include <fcntl.h>
#include <unistd.h>

#define ARENA_BYTES (UINT64_C(64) << 20) /* a thread's arena is aligned to this, and no larger */
#define WASM_BYTES (UINT64_C(4) << 30)   /* V8 reserves at least this for each memory */

enum { PAGE_BYTES = 4096, WINDOW_BYTES = 1 << 16 };

typedef struct {
    uint64_t start, end;
    int64_t anonymous_bytes;
    bool is_heap, is_nameless, is_closed; /* closed: reserved, with no access */
} mapping;

typedef HF_ARRAY(mapping) mappings;

static uint64_t number_of(hf_text text, unsigned base)
{
    uint64_t number = 0;
    text = hf_text_trim(text);
    return hf_text_to_u64(&number, hf_text_split(&text, ' '), base) ? number : 0;
}

/* As in "5000-7000 rw-p 00000000 00:00 0     [heap]". */
static mapping parse_mapping(hf_text line)
{
    enum { FIELDS_BEFORE_NAME = 3 };
    mapping found = {.start = number_of(hf_text_split(&line, '-'), 16)};
    found.end = number_of(hf_text_split(&line, ' '), 16);
    found.is_closed = hf_text_starts(hf_text_split(&line, ' '), "---");
    for (int i = 0; i < FIELDS_BEFORE_NAME; i++)
        (void)hf_text_split(&line, ' ');
    hf_text name = hf_text_trim(line);
    found.is_heap = hf_text_is(name, "[heap]");
    found.is_nameless = !name.length || hf_text_starts(name, "[anon:");
    return found;
}

static mappings read_mappings(int pid)
{
    mappings all = {0};
    char *contents = hf_pid_words(pid, "smaps");
    for (hf_text rest = hf_text_of(contents); rest.length;) {
        hf_text line = hf_text_split(&rest, '\n');
        if (line.length && hf_is_one_of(line.data[0], "0123456789abcdef")) {
            mapping next = parse_mapping(line);
            if (next.is_heap && all.count && HF_LAST(&all).is_heap) /* a fork splits it */
                HF_LAST(&all).end = next.end;
            else
                HF_PUSH(&all, next);
        } else if (all.count &&
                   (hf_text_consume(&line, "Anonymous:") || hf_text_consume(&line, "Swap:"))) {
            HF_LAST(&all).anonymous_bytes += (int64_t)number_of(line, 10) * 1024;
        }
    }
    hf_free(contents);
    return all;
}

/* glibc's arenas */

typedef struct {
    int descriptor;
    uint64_t start, length;
    char bytes[WINDOW_BYTES];
} window;

/* 0 if it cannot be read. */
static uint64_t word_at(window *view, uint64_t address)
{
    uint64_t word = 0;
    if (address < view->start || address + sizeof word > view->start + view->length) {
        ssize_t length = pread(view->descriptor, view->bytes, sizeof view->bytes, (off_t)address);
        view->start = address;
        view->length = length < 0 ? 0 : (uint64_t)length;
    }
    if (address + sizeof word <= view->start + view->length)
        memcpy(&word, view->bytes + (address - view->start), sizeof word);
    return word;
}

/* The arena may have grown since its mapping was read, up to `limit`. It is no less than `least`.
 */
typedef struct {
    uint64_t start, least, limit;
} arena;

/*
 * A chunk's second word is its size, whose lowest bit says that the chunk before it is in use. The
 * last chunk ends with a page. Gives -1 if that is not so: `at` was no chunk, or one has changed.
 */
static int64_t walk_chunks(window *view, uint64_t at, arena bounds)
{
    enum { ALIGNMENT = 16, FLAGS = 7, LEAST_CHUNK_BYTES = 32 };
    uint64_t used_bytes = 0;
    uint64_t last_bytes = 0;
    while (bounds.limit - at >= LEAST_CHUNK_BYTES) {
        uint64_t word = word_at(view, at + sizeof word);
        uint64_t bytes = word & ~(uint64_t)FLAGS;
        if (bytes < LEAST_CHUNK_BYTES || bytes % ALIGNMENT || bytes > bounds.limit - at)
            break;
        used_bytes += word & 1 ? last_bytes : 0;
        last_bytes = bytes;
        at += bytes;
    }
    bool ends_well = at % PAGE_BYTES == 0 || bounds.limit - at <= LEAST_CHUNK_BYTES;
    return last_bytes && ends_well && at >= bounds.least ? (int64_t)used_bytes : -1;
}

/* The arena's header differs between versions, so each start in its first page is tried. */
static int64_t bytes_in_use(window *view, arena bounds)
{
    enum { TRIES = 3, STEP = 16 };
    for (int try = 0; view->descriptor >= 0 && try < TRIES; try++) {
        view->length = 0;
        for (uint64_t at = bounds.start; at < bounds.start + PAGE_BYTES; at += STEP) {
            int64_t bytes = walk_chunks(view, at, bounds);
            if (bytes >= 0)
                return bytes;
        }
    }
    return -1;
}

/*
 * A thread's arena starts with a pointer to its state, which follows the header of this arena or of
 * an earlier one. Without this test, the sizes in the header of another allocator can pass for
 * chunks.
 */
static bool starts_as_arena(window *view, uint64_t start)
{
    uint64_t state = word_at(view, start);
    return state >= ARENA_BYTES && state % ARENA_BYTES && state % ARENA_BYTES < PAGE_BYTES;
}

/* A walk that ends before half of what is resident has ended with a page by chance. */
static arena bounds_of(mapping part, mapping whole)
{
    uint64_t least_bytes = part.start == whole.start && part.end == whole.end
                               ? (uint64_t)whole.anonymous_bytes / 2
                               : 0;
    return (arena){part.start, part.start + least_bytes,
                   (whole.is_heap ? part.end : part.start) + ARENA_BYTES};
}

static void add_mapping(hf_footprint *out, window *view, mapping here, uint64_t reserved_end)
{
    out->anonymous_bytes += here.anonymous_bytes;
    if (!here.anonymous_bytes)
        return;
    bool may_be_arena = here.is_heap || (here.is_nameless && here.start % ARENA_BYTES == 0 &&
                                         reserved_end - here.start >= ARENA_BYTES &&
                                         starts_as_arena(view, here.start));
    int64_t used_bytes = 0;
    bool is_arena = false;
    /* Full arenas that lie side by side are one mapping. */
    for (mapping part = here; may_be_arena && part.start < here.end; part.start = part.end) {
        part.end = here.is_heap ? here.end : HF_MIN(here.end, part.start + ARENA_BYTES);
        int64_t bytes = bytes_in_use(view, bounds_of(part, here));
        is_arena |= bytes >= 0;
        used_bytes += bytes >= 0 ? bytes : (int64_t)(part.end - part.start);
        may_be_arena = is_arena;
    }
    if (is_arena) {
        out->arena_bytes += here.anonymous_bytes;
        out->malloc_bytes += used_bytes;
    } else if (here.is_nameless && reserved_end > here.end &&
               reserved_end - here.start >= WASM_BYTES) {
        out->wasm_bytes += here.anonymous_bytes;
    }
}

hf_footprint hf_pid_footprint(int pid)
{
    char *status = hf_pid_words(pid, "status");
    hf_footprint out = {.thread_count = (int64_t)number_of(hf_word_after(status, "Threads:"), 10)};
    hf_free(status);

    char *path = hf_format("/proc/%d/mem", pid);
    window *view = HF_NEW_ZEROED(window, 1);
    view->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    mappings all = read_mappings(pid);
    for (size_t i = 0; i < all.count; i++) {
        mapping here = all.items[i];
        const mapping *next = i + 1 < all.count ? &all.items[i + 1] : NULL;
        bool has_reserve = next && next->is_closed && next->start == here.end;
        add_mapping(&out, view, here, has_reserve ? next->end : here.end);
    }
    if (view->descriptor >= 0)
        close(view->descriptor);
    hf_free(all.items);
    hf_free(view);
    hf_free(path);
    return out;
}
