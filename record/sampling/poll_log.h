/*
 * The polls of one thread, in bounded memory however long it lives: when the next is due, which
 * three are judged, and what they say. It has no clock, so a test can run a week through it.
 */
#ifndef HF_RECORD_SAMPLING_POLL_LOG_H
#define HF_RECORD_SAMPLING_POLL_LOG_H

#include "heapsnap/survivors/survivors.h"

enum { HF_MOST_POLLS = 32, HF_MOST_MARKS = 240 };

typedef struct {
    int64_t time_ms;
    char *text; /* as its file has it */
} hf_kept_poll;

typedef struct {
    hf_sampling_run run;
    HF_ARRAY(hf_kept_poll) polls; /* oldest first; the older, the further apart */
    double pauses[2];             /* the seconds that the last two polls took */

    bool has_verdict;
    hf_sampled_heap survivors;
    size_t window[HF_POLL_COUNT]; /* the polls that those are of */
    unsigned agreeing_polls;      /* in a row, the last included, that gave this verdict */
} hf_poll_log;

typedef struct {
    int64_t interval_bytes; /* between two samples, on average */
    bool slows_down;        /* polls get rarer with time, until they cost next to nothing */
    hf_survivor_options judging;
} hf_sampling_plan;

hf_sampling_plan hf_brief_sampling_plan(hf_survivor_options judging);
hf_sampling_plan hf_endless_sampling_plan(hf_survivor_options judging);

/* Takes in V8's profile, with a mark that lacks only its ordinal, and judges again. */
hf_status hf_poll_log_add(hf_poll_log *log, hf_text profile, hf_mark mark, double pause_seconds,
                          const hf_sampling_plan *plan, hf_error *err);

/* From the end of the last poll, or the start of sampling, to the next poll. */
double hf_poll_gap_seconds(const hf_poll_log *log, const hf_sampling_plan *plan);

/* From the start of sampling to the last poll. */
double hf_poll_log_seconds(const hf_poll_log *log);

void hf_poll_log_clear(hf_poll_log *log);

#endif
