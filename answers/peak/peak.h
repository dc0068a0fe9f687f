/* What `peak` says about a job, once the job has ended. */
#ifndef HF_ANSWERS_PEAK_PEAK_H
#define HF_ANSWERS_PEAK_PEAK_H

#include "answers/load/built_heap.h"
#include "answers/request.h"

/* A job at one moment. Each size is 0 if it was not measured. */
typedef struct {
    double seconds; /* since the job started */
    int64_t rss_bytes, heap_bytes, live_bytes;
} hf_peak_moment;

typedef HF_ARRAY(hf_peak_moment) hf_peak_moments;

/* One thread of a job. */
typedef struct {
    char *name;
    int64_t live_bytes;            /* at the job's peak */
    int64_t peak_bytes, rss_bytes; /* the most that it ever had; only a main thread has an RSS */
} hf_peak_part;

typedef enum { HF_PEAK_DIRECT, HF_PEAK_V8, HF_PEAK_SAMPLING } hf_peak_capture;

/* The peak of all processes together. It owns all that it points to, and any text may be NULL. */
typedef struct {
    hf_peak_capture capture;
    char *direct_refusal; /* why a copy could not be made */
    char *death;          /* how a process died, as the start of a sentence */
    int exit_status;      /* the job's */
    bool is_cut_short;    /* heapflame had no memory for a further copy */
    int64_t live_bytes, rss_bytes;
    int64_t unseen_bytes; /* by which the live size may have risen further between two copies */
    size_t process_count;
    double at_seconds, job_seconds;
    char *thread;             /* the largest of the process that died, or else of the largest */
    double thread_seconds;    /* when that process was at its own peak */
    char *snapshot, *profile; /* that thread's files */
    hf_built_heap built;      /* the snapshot's graph, if it is still at hand */
    HF_ARRAY(hf_peak_part) parts;
    hf_peak_moments moments;
} hf_peak;

void hf_peak_clear(hf_peak *peak);

/* Writes the answer to the request's output, and then a page. A page that fails is a warning. */
hf_status hf_present_peak(hf_peak *peak, const hf_request *request, const char *page_path,
                          hf_error *err);

#endif
