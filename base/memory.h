/*
 * Allocation, counted against a limit. No function here returns NULL: when memory runs out, the
 * program's handler reports it and exits. So the only recovery that an analyzer has, a clear
 * message and untouched outputs, is written once.
 */
#ifndef HF_BASE_MEMORY_H
#define HF_BASE_MEMORY_H

#include "base/text.h"

#include <stdarg.h>

#define HF_ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

HF_ALLOCATES void *hf_alloc(size_t count, size_t size);
HF_ALLOCATES void *hf_alloc_zeroed(size_t count, size_t size);
HF_ALLOCATES void *hf_resize(void *memory, size_t count, size_t size);
void hf_free(void *memory);

#define HF_NEW(type, count) ((type *)hf_alloc(count, sizeof(type)))
#define HF_NEW_ZEROED(type, count) ((type *)hf_alloc_zeroed(count, sizeof(type)))
#define HF_RESIZE(pointer, count)                                                                  \
    ((pointer) = hf_resize(pointer, count, sizeof(__typeof__(*(pointer)))))

/* `count` indexes, all HF_NONE. */
HF_ALLOCATES uint32_t *hf_new_indexes(size_t count);

/* NUL-terminated copies, which the caller frees. */
HF_ALLOCATES char *hf_text_copy(hf_text text);
HF_ALLOCATES char *hf_format(const char *format, ...) HF_PRINTF(1, 2);
HF_ALLOCATES char *hf_vformat(const char *format, va_list arguments) HF_PRINTF(1, 0);

/* A growable array. Zeroed, it is empty. Its owner frees `items`. */
#define HF_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

typedef HF_ARRAY(uint32_t) hf_indexes;

/* NUL-terminated strings, which the list owns. */
typedef HF_ARRAY(char *) hf_names;

void hf_names_clear(hf_names *names);

HF_ALLOCATES void *hf_grow(void *items, size_t *capacity, size_t needed, size_t size);

#define HF_RESERVE(array, needed)                                                                  \
    ((array)->items && (needed) <= (array)->capacity                                               \
         ? (void)0                                                                                 \
         : (void)((array)->items = hf_grow((array)->items, &(array)->capacity, needed,             \
                                           sizeof(__typeof__(*(array)->items)))))

/* Appends a value, which must not itself change the array. */
#define HF_PUSH(array, ...)                                                                        \
    (HF_RESERVE(array, (array)->count + 1), (array)->items[(array)->count] = (__VA_ARGS__),        \
     (void)(array)->count++)

#define HF_LAST(array) ((array)->items[(array)->count - 1])

typedef struct {
    size_t limit_bytes; /* 0 for none */
    /* Must not return or allocate. `at_limit` is false when the system refused. */
    void (*on_exhausted)(size_t wanted_bytes, bool at_limit);
} hf_memory_policy;

/* Call before any thread starts. Without a handler, exhaustion aborts. */
void hf_memory_set_policy(hf_memory_policy policy);

/*
 * For a server, which must outlive a question that is too big. At the limit, `make_room` is called,
 * on any thread, until it has nothing left to free. Then the allocation is granted all the same, as
 * an overdraft, and no file can be read until that is forgiven. NULL makes the limit fatal again.
 */
void hf_memory_allow_overdraft(bool (*make_room)(void *context), void *context);
bool hf_memory_is_overdrawn(void);
void hf_memory_forgive_overdraft(void);

/* Where overdrafts are allowed, makes room now for work that cannot stop, or else counts as one. */
void hf_memory_expect(uint64_t bytes);

size_t hf_memory_limit(void); /* 0 for none */

/* For tests: the allocation with this number, counted from 1 and from now, fails. */
void hf_memory_fail_allocation(uint64_t number);

size_t hf_memory_in_use(void);

/* Where size_t has 32 bits, a count that does not fit stays too large to allocate. */
static inline size_t hf_size_of(uint64_t count)
{
    return (size_t)HF_MIN(count, SIZE_MAX);
}

#endif
