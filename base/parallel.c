#include "base/parallel.h"

#include "base/machine.h"
#include "base/text.h"

#include <pthread.h>
#include <stdatomic.h>

/* Reading takes turns at the file, and there are few analyses, so more would only wait. */
enum { DEFAULT_THREADS = 4, MOST_THREADS = 64 };

static atomic_uint thread_count;
static atomic_uint busy_threads = 1;

void hf_set_thread_count(unsigned count)
{
    thread_count = HF_MIN(count, MOST_THREADS);
}

unsigned hf_thread_count(void)
{
    if (!thread_count) {
        unsigned processors = hf_machine_processors();
        thread_count = HF_MIN(processors, DEFAULT_THREADS);
    }
    return thread_count;
}

static void *help(void *argument)
{
    const hf_job *job = argument;
    job->run(job->context);
    busy_threads--;
    return NULL;
}

static bool start_helper(pthread_t *thread, hf_job *job)
{
    unsigned allowed = hf_thread_count();
    if (++busy_threads <= allowed && pthread_create(thread, NULL, help, job) == 0)
        return true;
    busy_threads--;
    return false;
}

/* A thread that only waits leaves its processor to the others. */
static void await_helper(pthread_t thread)
{
    busy_threads--;
    pthread_join(thread, NULL);
    busy_threads++;
}

void hf_run_both(hf_job first, hf_job second)
{
    pthread_t thread;
    bool started = start_helper(&thread, &second);
    first.run(first.context);
    if (started)
        await_helper(thread);
    else
        second.run(second.context);
}

void hf_run_once(hf_once *once, hf_job job)
{
    enum { NOT_BEGUN, RUNNING, DONE };
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t has_ended = PTHREAD_COND_INITIALIZER;
    if (once->state == DONE)
        return;
    int state = NOT_BEGUN;
    bool is_first = atomic_compare_exchange_strong(&once->state, &state, RUNNING);
    if (is_first)
        job.run(job.context);
    pthread_mutex_lock(&lock);
    if (is_first) {
        once->state = DONE;
        pthread_cond_broadcast(&has_ended);
    }
    while (once->state != DONE)
        pthread_cond_wait(&has_ended, &lock);
    pthread_mutex_unlock(&lock);
}

void hf_run_on_threads(hf_job job, unsigned most)
{
    pthread_t threads[MOST_THREADS];
    unsigned started = 0;
    while (started + 1 < HF_MIN(most, MOST_THREADS) && start_helper(&threads[started], &job))
        started++;
    job.run(job.context);
    while (started)
        await_helper(threads[--started]);
}

enum { RANGE_LENGTH = 1 << 16 };

typedef struct {
    void (*run)(void *context, size_t first, size_t end);
    void *context;
    size_t count;
    atomic_size_t next;
} ranges;

static void take_ranges(void *context)
{
    ranges *r = context;
    for (size_t first; (first = atomic_fetch_add(&r->next, RANGE_LENGTH)) < r->count;)
        r->run(r->context, first, HF_MIN(first + RANGE_LENGTH, r->count));
}

void hf_run_ranges(size_t count, void (*run)(void *context, size_t first, size_t end),
                   void *context)
{
    ranges r = {run, context, count, 0};
    hf_run_on_threads((hf_job){take_ranges, &r},
                      (unsigned)HF_MIN(count / RANGE_LENGTH, MOST_THREADS));
}
