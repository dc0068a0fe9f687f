#include "direct/heap/work_pool.h"

void hf_move_words(hf_words *to, hf_words *from, size_t count)
{
    if (!count)
        return;
    HF_RESERVE(to, to->count + count);
    from->count -= count;
    memcpy(to->items + to->count, from->items + from->count, count * sizeof *to->items);
    to->count += count;
}

void hf_share_work(hf_work_pool *pool, hf_words *stack)
{
    pthread_mutex_lock(&pool->lock);
    if (!pool->work.count)
        hf_move_words(&pool->work, stack, stack->count / 2);
    pool->idle_threads = 0;
    pthread_cond_broadcast(&pool->has_changed);
    pthread_mutex_unlock(&pool->lock);
}

void hf_work_until_done(hf_work_pool *pool, hf_words *stack, hf_job drain)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->work.count || pool->busy_threads) {
        if (!pool->work.count) {
            pool->idle_threads++;
            pthread_cond_wait(&pool->has_changed, &pool->lock);
            continue;
        }
        hf_move_words(stack, &pool->work, pool->work.count);
        pool->busy_threads++;
        pthread_mutex_unlock(&pool->lock);
        drain.run(drain.context);
        pthread_mutex_lock(&pool->lock);
        pool->busy_threads--;
    }
    pool->idle_threads = 0;
    pthread_cond_broadcast(&pool->has_changed);
    pthread_mutex_unlock(&pool->lock);
}
