/*
 * The polls of one thread, in bounded memory however long it lives: when the next is due, which
 * three are judged, and what they say. It has no clock, so a test can run a week through it.
 */
#ifndef HF_LIVE_SAMPLING_POLL_LOG_H
#define HF_LIVE_SAMPLING_POLL_LOG_H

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
    struct {
        int64_t step_bytes;    /* between two last looks; 0 if the last poll was none */
        int64_t garbage_bytes; /* that the last of them freed */
    } filling;

    bool has_verdict;
    hf_sampled_heap survivors;
    size_t window[HF_POLL_COUNT]; /* the polls that those are of */
    unsigned verdict_count;       /* that polls have given so far */
    unsigned agreeing_polls;      /* in a row, the last included, that gave this verdict */
} hf_poll_log;

typedef struct {
    int64_t interval_bytes;   /* between two samples, on average */
    double first_gap_seconds; /* the longest between the first polls; 0 if polls never slow down */
    double patience_seconds;  /* as in hf_look */
    hf_survivor_options judging;
} hf_sampling_plan;

hf_sampling_plan hf_brief_sampling_plan(hf_survivor_options judging, double duration_seconds);
hf_sampling_plan hf_endless_sampling_plan(hf_survivor_options judging, double duration_seconds);

typedef struct {
    hf_text profile; /* V8's */
    hf_mark mark;    /* without its ordinal */
    double pause_seconds;
    int64_t filled_bytes; /* for a last look, the size of the heap that called for it; or else 0 */
} hf_poll_reply;

/* Takes it in, and judges again. */
hf_status hf_poll_log_add(hf_poll_log *log, hf_poll_reply reply, const hf_sampling_plan *plan,
                          hf_error *err);

/* Whether a heap of this size, with its garbage, is to be polled out of turn before it is full. */
bool hf_wants_last_look(const hf_poll_log *log, int64_t used_bytes);

/* Whether its verdict stands, by the rule of heapsnap/series/stopping.h. */
bool hf_poll_log_is_sure(const hf_poll_log *log, const hf_sampling_plan *plan);

/* From the end of the last poll, or the start of sampling, to the next poll. */
double hf_poll_gap_seconds(const hf_poll_log *log, const hf_sampling_plan *plan);

/* From the start of sampling to the last poll. */
double hf_poll_log_seconds(const hf_poll_log *log);

void hf_poll_log_clear(hf_poll_log *log);

#endif
