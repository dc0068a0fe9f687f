/*
 * Samples allocations, and forgets those that are freed.
 *
 * V8 must not be called from inside malloc. So to learn its JavaScript stack, a sampled call only
 * sleeps until the next signal of V8's CPU profiler, which is made to arrive at any instruction,
 * and notes the time. No hook waits for a lock, so none can deadlock, not even after a fork.
 */
#include "live/outside/library/library.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unwind.h>

#pragma weak _Unwind_Backtrace
#pragma weak _Unwind_GetIP

enum {
    MEAN_GAP_BYTES = 32768,     /* a leak of 0.25 MB gives eight samples */
    LEAST_WASM_BYTES = 1 << 20, /* the pages of V8's heap are smaller */
    LONGEST_WAIT_NS = 20000000, /* the profiler ticks each millisecond, if it gets a CPU */
    WAITING_ONE_IN = 10,        /* of the program's time, at most */
    MOST_QUEUEINGS = 200,
    FIRST_ALLOWANCE_US = 100000,
};

/* A block has one possible slot, so that `free` costs one comparison. */
static _Atomic(void *) blocks[HF_SLOT_COUNT];
static hf_sample samples[HF_SLOT_COUNT];
static atomic_int live_at_site[HF_SLOT_COUNT];

static atomic_bool is_on;
static atomic_flag is_busy = ATOMIC_FLAG_INIT;
static _Atomic int64_t bytes_to_sample;

/* These belong to whoever has set `is_busy`. */
static hf_subject subject;
static pthread_t javascript_thread;
static int64_t started_us, waited_us;
static uint64_t random_state = 1;

static int64_t now_us(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static uint64_t scramble(uint64_t value)
{
    return value * UINT64_C(0x9e3779b97f4a7c15);
}

static uint32_t slot_of(uint64_t value)
{
    return (uint32_t)(scramble(value) >> (64 - HF_SLOT_BITS));
}

/* Uneven, so that the samples do not keep step with a loop. */
static int64_t next_gap_bytes(void)
{
    random_state = scramble(random_state) + 1;
    return (int64_t)(random_state >> 33) % (INT64_C(2) * MEAN_GAP_BYTES);
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    hf_sample *sample = argument;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives an address as a number
    sample->frames[sample->depth++] = (void *)_Unwind_GetIP(context);
    return sample->depth < HF_NATIVE_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void take_native_stack(hf_sample *sample)
{
    uint64_t hash = 0;
    if (_Unwind_Backtrace)
        (void)_Unwind_Backtrace(add_frame, sample);
    for (uint32_t i = 0; i < sample->depth; i++)
        hash = scramble(hash) ^ (uintptr_t)sample->frames[i];
    sample->site = slot_of(hash);
}

/* Most blocks are freed at once, so time is spent only on a site that has kept one. */
static bool is_worth_waiting_for(const hf_sample *sample)
{
    return !sample->is_other_thread &&
           (subject != HF_SAMPLE_MEMORY || !sample->bytes || live_at_site[sample->site] > 0) &&
           waited_us < FIRST_ALLOWANCE_US + (now_us() - started_us) / WAITING_ONE_IN;
}

static void wait_for_tick(hf_sample *sample)
{
    int64_t from_us = now_us();
    bool has_ticked = nanosleep(&(struct timespec){.tv_nsec = LONGEST_WAIT_NS}, NULL) != 0;
    int64_t to_us = now_us();
    waited_us += to_us - from_us;
    sample->from_us = has_ticked ? from_us : 0;
    sample->to_us = has_ticked ? to_us : 0;
}

static void forget(void *block)
{
    uint32_t slot = slot_of((uintptr_t)block);
    if (!block || atomic_load_explicit(&blocks[slot], memory_order_acquire) != block || !is_on)
        return;
    uint32_t site = samples[slot].site;
    if (atomic_compare_exchange_strong(&blocks[slot], &block, NULL))
        live_at_site[site]--;
}

/* Threads that race here lose a sample, which the next call makes up for. */
static void remember(void *block, size_t bytes)
{
    if (!is_on || atomic_flag_test_and_set(&is_busy))
        return;
    int saved_errno = errno;
    uint32_t slot = slot_of((uintptr_t)block);
    if (bytes_to_sample < 0)
        bytes_to_sample += next_gap_bytes();
    if (subject == HF_SAMPLE_WASM && blocks[slot] == block && samples[slot].to_us)
        samples[slot].bytes = bytes; /* one stack is enough for a memory */
    else
        forget(block);
    if (!blocks[slot]) {
        hf_sample *sample = &samples[slot];
        *sample = (hf_sample){.bytes = bytes,
                              .is_other_thread = !pthread_equal(pthread_self(), javascript_thread)};
        take_native_stack(sample);
        if (is_worth_waiting_for(sample))
            wait_for_tick(sample);
        live_at_site[sample->site]++;
        blocks[slot] = block;
    }
    errno = saved_errno;
    atomic_flag_clear(&is_busy);
}

/* Every large block is sampled, and stands for itself. */
static void *count(void *block, size_t bytes)
{
    if (!block)
        return NULL;
    if (bytes >= MEAN_GAP_BYTES) {
        remember(block, bytes);
        return block;
    }
    int64_t left = atomic_load_explicit(&bytes_to_sample, memory_order_relaxed) - (int64_t)bytes;
    atomic_store_explicit(&bytes_to_sample, left, memory_order_relaxed);
    if (left < 0)
        remember(block, MEAN_GAP_BYTES);
    return block;
}

/* The hooks */

static void *on_malloc(size_t bytes)
{
    return count(malloc(bytes), bytes);
}

static void *on_calloc(size_t items, size_t each_bytes)
{
    return count(calloc(items, each_bytes), items * each_bytes);
}

static void *on_realloc(void *block, size_t bytes)
{
    forget(block);
    return count(realloc(block, bytes), bytes);
}

static void *on_memalign(size_t alignment, size_t bytes)
{
    return count(memalign(alignment, bytes), bytes);
}

static void *on_aligned_alloc(size_t alignment, size_t bytes)
{
    return count(aligned_alloc(alignment, bytes), bytes);
}

static int on_posix_memalign(void **out, size_t alignment, size_t bytes)
{
    int failure = posix_memalign(out, alignment, bytes);
    if (!failure)
        (void)count(*out, bytes);
    return failure;
}

static void on_free(void *block)
{
    forget(block);
    free(block);
}

static void *count_mapping(void *block, size_t bytes, int access, int flags)
{
    bool is_new_memory = (access & PROT_WRITE) && (flags & MAP_ANONYMOUS) && !(flags & MAP_FIXED);
    return block != MAP_FAILED && is_new_memory ? count(block, bytes) : block;
}

static void *on_mmap(void *hint, size_t bytes, int access, int flags, int file, off_t offset)
{
    return count_mapping(mmap(hint, bytes, access, flags, file, offset), bytes, access, flags);
}

static void *on_mmap64(void *hint, size_t bytes, int access, int flags, int file, off_t offset)
{
    return count_mapping(mmap64(hint, bytes, access, flags, file, offset), bytes, access, flags);
}

static int on_munmap(void *block, size_t bytes)
{
    forget(block);
    return munmap(block, bytes);
}

/* V8 grows a WebAssembly memory by opening more of it, always from its start. */
static int on_mprotect(void *block, size_t bytes, int access)
{
    int result = mprotect(block, bytes, access);
    if (result == 0 && access == (PROT_READ | PROT_WRITE) && bytes >= LEAST_WASM_BYTES)
        remember(block, bytes);
    return result;
}

/* A new thread gets the id of one that has ended, and so replaces its sample. */
static int on_pthread_create(pthread_t *out, const pthread_attr_t *options, void *(*run)(void *),
                             void *argument)
{
    int failure = pthread_create(out, options, run, argument);
    if (!failure)
        remember((void *)*out, 1); // NOLINT(performance-no-int-to-ptr): it is an address
    return failure;
}

/* What a pool's thread allocates has no JavaScript stack, but the call that gave it work has. */
static void note_queueing(void)
{
    static char marks[MOST_QUEUEINGS]; /* addresses that nothing frees */
    static size_t mark_count;
    if (is_on && pthread_equal(pthread_self(), javascript_thread) && mark_count < MOST_QUEUEINGS)
        remember(&marks[mark_count++], 0);
}

int napi_queue_async_work(void *env, void *work);
int uv_queue_work(void *loop, void *request, void *run, void *finish);

static int on_napi_queue_async_work(void *env, void *work)
{
    note_queueing();
    return napi_queue_async_work(env, work);
}

static int on_uv_queue_work(void *loop, void *request, void *run, void *finish)
{
    note_queueing();
    return uv_queue_work(loop, request, run, finish);
}

static const hf_hook *const hooks[HF_SUBJECT_COUNT] = {
    [HF_SAMPLE_MEMORY] =
        (const hf_hook[]){{"free", on_free, false},
                          {"munmap", on_munmap, false},
                          {"malloc", on_malloc, false},
                          {"calloc", on_calloc, false},
                          {"realloc", on_realloc, false},
                          {"memalign", on_memalign, false},
                          {"aligned_alloc", on_aligned_alloc, false},
                          {"posix_memalign", on_posix_memalign, false},
                          {"mmap", on_mmap, true},
                          {"mmap64", on_mmap64, true},
                          {"napi_queue_async_work", on_napi_queue_async_work, true},
                          {"uv_queue_work", on_uv_queue_work, true},
                          {0}},
    [HF_SAMPLE_THREADS] = (const hf_hook[]){{"pthread_create", on_pthread_create, false}, {0}},
    [HF_SAMPLE_WASM] =
        (const hf_hook[]){{"munmap", on_munmap, false}, {"mprotect", on_mprotect, false}, {0}},
};

void hf_start_sampling(hf_subject wanted)
{
    subject = wanted;
    javascript_thread = pthread_self();
    started_us = now_us();
    hf_set_hooks(hooks[subject], true);
    is_on = true; /* only now is every `free` seen */
}

void hf_stop_sampling(void)
{
    is_on = false;
    hf_set_hooks(hooks[subject], false);
}

const hf_sample *hf_next_live_sample(size_t *cursor)
{
    while (*cursor < HF_SLOT_COUNT)
        if (blocks[(*cursor)++])
            return &samples[*cursor - 1];
    return NULL;
}
