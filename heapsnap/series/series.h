/* The verdict on one thread's snapshots, and what it rests on. */
#ifndef HF_HEAPSNAP_SERIES_SERIES_H
#define HF_HEAPSNAP_SERIES_SERIES_H

#include "heapsnap/leaks/dismissed.h"
#include "heapsnap/leaks/explain.h"
#include "heapsnap/series/native.h"
#include "heapsnap/series/survey.h"

typedef enum { HF_SERIES_CLEAN, HF_SERIES_SUSPECT, HF_SERIES_LEAK } hf_series_verdict;

typedef struct {
    hf_heap_reader reader;
    hf_ignore_list ignore;
    int64_t floor_bytes; /* negative for the usual one */
    int64_t calls;       /* of the work in each interval; 0 if that is unknown */
    bool shows_strings;
} hf_judge_options;

typedef struct {
    /* Per snapshot, oldest first. */
    size_t count;
    const char **paths;
    int64_t *total_bytes;
    uint64_t *last_ids;  /* later objects have higher ones; NULL where ids cannot be compared */
    hf_profile **owners; /* the last is the newest heap's own */

    hf_heap *newest;                /* NULL once it has been dropped */
    const hf_digest *newest_digest; /* the survey's, for reading it again */
    bool same_process, reordered;
    int64_t floor_bytes, calls;
    hf_history history;
    hf_bits *sifted;      /* see hf_sift_history */
    hf_growth growth;     /* the leaks, worst first */
    hf_findings findings; /* per leak */
    hf_dismissals dismissed;
    hf_names ignored_holders; /* of the findings that --ignore took away */

    /* Of the whole process, if this is its main thread and `record` kept a log. */
    hf_memory_log memory;
    hf_native_growth native;
    hf_finding native_finding; /* if that is growing */
} hf_series;

/* Takes over the sequence's trees and heap. The caller clears *out, which is empty on failure. */
hf_status hf_series_judge(hf_series *out, hf_sequence *sequence, const hf_judge_options *options,
                          hf_error *err);
void hf_series_clear(hf_series *series);

/* Frees the newest heap, and keeps all that was learned of it. */
void hf_series_drop_heap(hf_series *series);

hf_series_verdict hf_series_verdict_of(const hf_series *series);

/* False if another snapshot or two might well change the verdict. */
bool hf_series_is_settled(const hf_series *series);

/* Whether the leak may be a cache or a pool that has just filled. If all are, the verdict is only
 * suspect. */
bool hf_leak_is_doubtful(const hf_series *series, const hf_leak *leak);

#endif
