/* Shares work among threads. Each has a stack of its own, and gives half away when another has
 * none. */
#ifndef HF_DIRECT_HEAP_WORK_POOL_H
#define HF_DIRECT_HEAP_WORK_POOL_H

#include "base/parallel.h"
#include "direct/memory/space.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    hf_words work;
    unsigned busy_threads;
    atomic_uint idle_threads;
} hf_work_pool;

/* The caller frees the items of its `work`. */
#define HF_EMPTY_WORK_POOL                                                                         \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER, .has_changed = PTHREAD_COND_INITIALIZER                 \
    }

/* Moves the last `count` words of one stack to another. */
void hf_move_words(hf_words *to, hf_words *from, size_t count);

static inline bool hf_is_work_wanted(hf_work_pool *pool)
{
    return atomic_load_explicit(&pool->idle_threads, memory_order_relaxed);
}

void hf_share_work(hf_work_pool *pool, hf_words *stack);

/*
 * Fills `stack` from the pool and runs `drain`, which must empty it, until no thread has work left.
 * Each thread calls this once.
 */
void hf_work_until_done(hf_work_pool *pool, hf_words *stack, hf_job drain);

#endif
