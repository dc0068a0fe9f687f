/* The module's memory: how much there can be, how it grows, and a fast search of it. */
#include "base/machine.h"
#include "base/text.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>
#include <wasm_simd128.h>

enum { PAGE_BYTES = 1 << 16, SPARE_PAGES = 1024 };

/* How far the allocator has taken memory. It never gives any back. */
static uint64_t taken_bytes;

hf_memory_bound hf_machine_memory(void)
{
    return (hf_memory_bound){SIZE_MAX, "WebAssembly"};
}

hf_memory_bound hf_memory_room(int64_t pid)
{
    (void)pid;
    return (hf_memory_bound){SIZE_MAX, "this machine"};
}

unsigned hf_machine_processors(void)
{
    return 1;
}

int getrusage(int whose, struct rusage *usage)
{
    (void)whose;
    usage->ru_maxrss = (long)(taken_bytes / 1024);
    return 0;
}

static bool grow(uint64_t pages)
{
    return __builtin_wasm_memory_grow(0, (size_t)pages) != SIZE_MAX;
}

/* Each growth may set off V8's collector, and untouched pages cost nothing, so steps are large. */
void *sbrk(intptr_t increment)
{
    uint64_t pages = __builtin_wasm_memory_size(0);
    uint64_t start = taken_bytes ? taken_bytes : pages * PAGE_BYTES;
    uint64_t end = start + (uint64_t)HF_MAX(increment, 0);
    uint64_t needed = (end + PAGE_BYTES - 1) / PAGE_BYTES;
    bool fits =
        end <= SIZE_MAX && (needed <= pages || grow(needed - pages + needed / 4 + SPARE_PAGES) ||
                            grow(needed - pages));
    if (fits)
        taken_bytes = end;
    else
        errno = ENOMEM;
    return (void *)(uintptr_t)(fits ? start : UINTPTR_MAX); /* NOLINT(performance-no-int-to-ptr) */
}

/* wasi-libc's takes four bytes at a time. */
void *memchr(const void *memory, int wanted, size_t length)
{
    const unsigned char *at = memory;
    for (; length >= 16; at += 16, length -= 16) {
        v128_t equal = wasm_i8x16_eq(wasm_v128_load(at), wasm_i8x16_splat((int8_t)wanted));
        if (wasm_v128_any_true(equal))
            return (void *)(at + __builtin_ctz(wasm_i8x16_bitmask(equal)));
    }
    for (; length; at++, length--)
        if (*at == (unsigned char)wanted)
            return (void *)at;
    return NULL;
}
