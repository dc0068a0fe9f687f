/*
 * What the threads of a job held over time, each and together. Threads of different processes are
 * weighed at different moments. Between two weighings a thread counts with the lesser one, and
 * before its first and after its last with nothing, so that peaks which took turns are not added
 * up.
 */
#ifndef HF_LIVE_PEAK_TIMELINE_H
#define HF_LIVE_PEAK_TIMELINE_H

#include "answers/peak/peak.h"

typedef struct {
    uint64_t process;
    uint32_t thread;
} hf_thread_key;

typedef struct {
    hf_thread_key key;
    double seconds; /* since the job started */
    int64_t live_bytes;
} hf_weighing;

/* Zeroed, it is empty. */
typedef struct {
    HF_ARRAY(hf_weighing) weighings; /* each thread's are in the order of time */
    hf_peak_moments readings;        /* of RSS and of the heaps, with no live size */
} hf_timeline;

void hf_timeline_clear(hf_timeline *timeline);

/* Keeps fewer readings the longer the job has run, so that its chart stays small. */
void hf_timeline_add_reading(hf_timeline *timeline, hf_peak_moment reading);

/* The moment at which all threads together held the most. */
hf_peak_moment hf_timeline_peak(const hf_timeline *timeline);

/* The readings and the live sizes, in the order of time. The caller frees the items. */
hf_peak_moments hf_timeline_chart(const hf_timeline *timeline);

int64_t hf_thread_bytes_at(const hf_timeline *timeline, hf_thread_key key, double seconds);
int64_t hf_thread_peak_bytes(const hf_timeline *timeline, hf_thread_key key);

#endif
