#include "base/memory.h"

#include "base/sink.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#ifdef __APPLE__
#include <malloc/malloc.h>
#define usable_size malloc_size
#else
#include <malloc.h>
#define usable_size malloc_usable_size
#endif

static hf_memory_policy policy;
static atomic_size_t bytes_in_use;
static bool (*room_maker)(void *context);
static void *room_context;
static atomic_bool is_overdrawn;
static uint64_t failing_allocation;
static atomic_uint_fast64_t allocation_count;

void hf_memory_set_policy(hf_memory_policy new_policy)
{
    policy = new_policy;
}

void hf_memory_fail_allocation(uint64_t number)
{
    failing_allocation = number;
    allocation_count = 0;
}

size_t hf_memory_in_use(void)
{
    return bytes_in_use;
}

size_t hf_memory_limit(void)
{
    return policy.limit_bytes;
}

void hf_memory_allow_overdraft(bool (*make_room)(void *context), void *context)
{
    room_maker = make_room;
    room_context = context;
    is_overdrawn = false;
}

bool hf_memory_is_overdrawn(void)
{
    return is_overdrawn;
}

void hf_memory_forgive_overdraft(void)
{
    is_overdrawn = false;
}

static bool fits(uint64_t bytes, size_t released_bytes)
{
    return !policy.limit_bytes ||
           (uint64_t)(bytes_in_use - released_bytes) + bytes <= policy.limit_bytes;
}

static void make_room_or_overdraw(uint64_t bytes, size_t released_bytes)
{
    while (!fits(bytes, released_bytes) && room_maker(room_context))
        continue;
    if (!fits(bytes, released_bytes))
        is_overdrawn = true;
}

void hf_memory_expect(uint64_t bytes)
{
    if (room_maker)
        make_room_or_overdraw(bytes, 0);
}

static _Noreturn void exhausted(size_t wanted_bytes, bool at_limit)
{
    if (policy.on_exhausted)
        policy.on_exhausted(wanted_bytes, at_limit);
    abort();
}

/* The bytes to ask the system for, once the policy allows them in place of `released_bytes`. */
static size_t admit(size_t count, size_t size, size_t released_bytes)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        exhausted(SIZE_MAX, false);
    if (room_maker)
        make_room_or_overdraw(bytes, released_bytes);
    else if (!fits(bytes, released_bytes))
        exhausted(bytes, true);
    if (failing_allocation && ++allocation_count == failing_allocation)
        exhausted(bytes, false);
    return bytes ? bytes : 1;
}

/*
 * Huge pages spare a block most of its page faults, and make random access to it cheaper. But a
 * virtual machine may have to fetch each from its host, which only a large block makes up for.
 * Asking only where a block fills them keeps its ends from costing up to 2 MB each.
 */
static void prefer_huge_pages(char *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t huge_page = (size_t)2 << 20;
    const size_t large_block = (size_t)32 << 20;
    size_t lead = (huge_page - (uintptr_t)memory % huge_page) % huge_page;
    if (bytes >= large_block)
        (void)madvise(memory + lead, (bytes - lead) / huge_page * huge_page, MADV_HUGEPAGE);
#else
    (void)memory;
    (void)bytes;
#endif
}

static void *account(void *memory, size_t bytes)
{
    if (!memory)
        exhausted(bytes, false);
    bytes_in_use += usable_size(memory);
    prefer_huge_pages(memory, bytes);
    return memory;
}

void *hf_alloc(size_t count, size_t size)
{
    return hf_resize(NULL, count, size);
}

void *hf_alloc_zeroed(size_t count, size_t size)
{
    size_t bytes = admit(count, size, 0);
    return account(calloc(1, bytes), bytes);
}

void *hf_resize(void *memory, size_t count, size_t size)
{
    size_t old_bytes = memory ? usable_size(memory) : 0;
    size_t bytes = admit(count, size, old_bytes);
    bytes_in_use -= old_bytes;
    return account(realloc(memory, bytes), bytes);
}

void hf_free(void *memory)
{
    if (memory)
        bytes_in_use -= usable_size(memory);
    free(memory);
}

uint32_t *hf_new_indexes(size_t count)
{
    uint32_t *indexes = HF_NEW(uint32_t, count);
    memset(indexes, 0xFF, count * sizeof *indexes);
    return indexes;
}

char *hf_text_copy(hf_text text)
{
    char *copy = HF_NEW(char, text.length + 1);
    if (text.length)
        memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return copy;
}

char *hf_vformat(const char *format, va_list arguments)
{
    hf_sink text = {0};
    hf_sink_vprintf(&text, format, arguments);
    return hf_sink_take(&text);
}

char *hf_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = hf_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void hf_names_clear(hf_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        hf_free(names->items[i]);
    hf_free(names->items);
    *names = (hf_names){0};
}

void *hf_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t doubled = *capacity ? *capacity * 2 : 16;
    *capacity = HF_MAX(needed, doubled);
    return hf_resize(items, *capacity, size);
}
