#include "base/in_order.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <pthread.h>

/* How far the threads may run ahead of a part that takes long. */
enum { SLOTS = 32 };

typedef struct {
    hf_ordered_work work;
    size_t count;
    char *slots;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t has_room;
    unsigned threads;
    size_t taken, used;
    bool is_made[SLOTS];
    bool is_in_use;
} queue;

static void *slot_of(const queue *q, size_t index)
{
    return q->slots + index % SLOTS * q->work.slot_bytes;
}

/* The caller has the lock. While one thread does this, the others go on making parts. */
static void use_made_parts(queue *q)
{
    while (!q->is_in_use && q->is_made[q->used % SLOTS]) {
        void *slot = slot_of(q, q->used);
        q->is_in_use = true;
        pthread_mutex_unlock(&q->lock);
        q->work.use(q->work.context, slot);
        pthread_mutex_lock(&q->lock);
        q->is_in_use = q->is_made[q->used++ % SLOTS] = false;
        pthread_cond_broadcast(&q->has_room);
    }
}

static void take_parts(void *context)
{
    queue *q = context;
    pthread_mutex_lock(&q->lock);
    unsigned thread = q->threads++;
    while (q->taken < q->count) {
        if (q->taken - q->used == SLOTS) {
            pthread_cond_wait(&q->has_room, &q->lock);
            continue;
        }
        size_t index = q->taken++;
        pthread_mutex_unlock(&q->lock);
        q->work.make(q->work.context, thread, index, slot_of(q, index));
        pthread_mutex_lock(&q->lock);
        q->is_made[index % SLOTS] = true;
        use_made_parts(q);
    }
    pthread_mutex_unlock(&q->lock);
}

void hf_run_in_order(size_t count, hf_ordered_work work)
{
    queue q = {work, count, hf_alloc_zeroed(SLOTS, work.slot_bytes),
               .lock = PTHREAD_MUTEX_INITIALIZER, .has_room = PTHREAD_COND_INITIALIZER};
    hf_run_on_threads((hf_job){take_parts, &q}, (unsigned)HF_MIN(count, HF_ORDERED_THREADS));
    for (size_t i = 0; i < SLOTS; i++)
        work.clear(slot_of(&q, i));
    hf_free(q.slots);
}
