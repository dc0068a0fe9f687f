/* The verdict on one thread's snapshots, and what it rests on. */
#ifndef HF_HEAPSNAP_SERIES_SERIES_H
#define HF_HEAPSNAP_SERIES_SERIES_H

#include "heapsnap/leaks/explain.h"
#include "heapsnap/outside/explain.h"
#include "heapsnap/series/native.h"
#include "heapsnap/series/survey.h"

typedef enum { HF_SERIES_CLEAN, HF_SERIES_SUSPECT, HF_SERIES_LEAK } hf_series_verdict;

typedef struct {
    hf_heap_reader reader;
    hf_ignore_list ignore;
    int64_t floor_bytes; /* negative for the usual one */
    int64_t calls;       /* of the work in each interval; 0 if that is unknown */
    double seconds;      /* that the program ran in all the intervals; 0 if that is unknown */
    bool is_test;        /* the program is a test runner, whose own records are no leak */
    bool shows_strings;
} hf_judge_options;

typedef struct {
    /* Per snapshot, oldest first. */
    size_t count;
    const char **paths;
    int64_t *total_bytes;
    int64_t *native_bytes; /* the part of that which is outside V8's own heap */
    uint64_t *last_ids;    /* later objects have higher ones; NULL where ids cannot be compared */

    hf_heap *newest;                /* NULL once it has been dropped */
    const hf_digest *newest_digest; /* the survey's, for reading it again */
    bool same_process, reordered;
    bool is_direct; /* the newest was read from the process's memory, and not written by V8 */
    int64_t calls;
    hf_history history;
    hf_generations generations;
    bool is_test; /* as the options say, or as the heap shows */
    hf_growth growth;
    hf_findings findings;      /* largest first */
    hf_indexes finding_shares; /* per finding: its share of the growth */

    /* Of the whole process, if this is its main thread and `record` kept a log. */
    hf_memory_log memory;
    hf_native_growth native;
    hf_outside outside;
    hf_finding native_finding; /* if that is growing */
} hf_series;

/* Takes over the sequence's heap. The caller clears *out, which is empty on failure. */
hf_status hf_series_judge(hf_series *out, hf_sequence *sequence, const hf_judge_options *options,
                          hf_error *err);
void hf_series_clear(hf_series *series);

/*
 * Decides again, with what has been added to the findings since, such as the line that a trace
 * caught. That may dismiss some and bring others to light. The series still has its heap.
 */
void hf_series_review(hf_series *series, const hf_judge_options *options);

static inline const hf_share *hf_share_of_finding(const hf_series *series, size_t finding)
{
    return &series->growth.shares.items[series->finding_shares.items[finding]];
}

/* Frees the newest heap, and keeps all that was learned of it. */
void hf_series_drop_heap(hf_series *series);

hf_series_verdict hf_series_verdict_of(const hf_series *series);

/* False if another snapshot or two might well change the verdict. */
bool hf_series_is_settled(const hf_series *series);

/*
 * The factor by which the intervals must grow to settle slow growth; 0 if there is none to follow,
 * or if the series was judged without its seconds.
 */
double hf_series_widening(const hf_series *series);

#endif
