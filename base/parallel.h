/*
 * Work that divides among threads. Each function returns when all of it is done. Threads that are
 * busy already are not doubled up, so parts may run in turn, and none may wait for another to
 * start.
 */
#ifndef HF_BASE_PARALLEL_H
#define HF_BASE_PARALLEL_H

#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    void (*run)(void *context);
    void *context;
} hf_job;

/* 0 means as many as this process has processors for, within reason. */
void hf_set_thread_count(unsigned count);
unsigned hf_thread_count(void);

void hf_run_both(hf_job first, hf_job second);

/* Zeroed, its job has not run. */
typedef struct {
    atomic_int state;
} hf_once;

/* The first call runs the job. A call from another thread meanwhile waits until it is done. */
void hf_run_once(hf_once *once, hf_job job);

/* Runs the job once on each of at most `most` threads. The runs share out the work themselves. */
void hf_run_on_threads(hf_job job, unsigned most);

/* Calls `run` on ranges that together cover 0 to `count`. */
void hf_run_ranges(size_t count, void (*run)(void *context, size_t first, size_t end),
                   void *context);

#endif
