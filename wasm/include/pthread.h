/* The module has one thread. No other can start, so its locks have nothing to do. */
#ifndef HF_WASM_PTHREAD_H
#define HF_WASM_PTHREAD_H

#include <errno.h>
#include <sys/types.h>

#define PTHREAD_MUTEX_INITIALIZER                                                                  \
    {                                                                                              \
        0                                                                                          \
    }
#define PTHREAD_COND_INITIALIZER PTHREAD_MUTEX_INITIALIZER

static inline int hf_no_thread(const void *unused, int result)
{
    (void)unused;
    return result;
}

static inline int pthread_create(pthread_t *thread, const void *attributes, void *(*run)(void *),
                                 void *argument)
{
    (void)attributes, (void)run, (void)argument;
    return hf_no_thread(thread, EAGAIN);
}

#define pthread_join(thread, result) hf_no_thread(&(thread), ESRCH)
#define pthread_cond_broadcast(condition) hf_no_thread(condition, 0)
#define pthread_cond_wait(condition, lock) hf_no_thread(condition, 0)
#define pthread_mutex_init(lock, attributes) hf_no_thread(lock, 0)
#define pthread_mutex_destroy(lock) hf_no_thread(lock, 0)
#define pthread_mutex_lock(lock) hf_no_thread(lock, 0)
#define pthread_mutex_trylock(lock) hf_no_thread(lock, 0)
#define pthread_mutex_unlock(lock) hf_no_thread(lock, 0)
#define pthread_rwlock_init(lock, attributes) hf_no_thread(lock, 0)
#define pthread_rwlock_destroy(lock) hf_no_thread(lock, 0)
#define pthread_rwlock_rdlock(lock) hf_no_thread(lock, 0)
#define pthread_rwlock_wrlock(lock) hf_no_thread(lock, 0)
#define pthread_rwlock_unlock(lock) hf_no_thread(lock, 0)

#endif
