/* Follows the memory of one process, and keeps a look at its heaps from when they held the most. */
#ifndef HF_LIVE_PEAK_CLIMB_H
#define HF_LIVE_PEAK_CLIMB_H

#include "live/peak/timeline.h"
#include "live/peak/trigger.h"
#include "record/process/process.h"

/* A copy of all the heaps of the process. Zeroed, there is none. */
typedef struct {
    hf_direct_copy *copy;
    hf_trigger_mark mark;
    int64_t rss_bytes;
} hf_climb_copy;

typedef struct {
    hf_process *process;
    hf_timeline *timeline; /* these two are the job's */
    double start_seconds;
    bool is_over;
    int64_t rss_bytes, highest_rss_bytes;

    /* The highest so far: */
    int64_t live_bytes;
    int64_t ceiling_bytes; /* what it may have reached before the next copy; 0 until that */
    double at_seconds;
    uint32_t thread_id; /* of its largest heap */

    /* Of direct reads: */
    hf_direct_process *direct;
    char *refusal;      /* why there are none, or why the last one failed; or NULL */
    bool lacked_memory; /* for a copy, which `refusal` then tells of */
    bool has_samples;   /* the copies have the allocation samples too */
    hf_trigger trigger;
    double next_measuring_seconds;
    size_t leaving_count;           /* of threads that have had their last copy */
    hf_climb_copy highest, weighed; /* one is being weighed */
    hf_climb_copy earlier, waiting; /* the last two that wait for that; `earlier` only with both */
    HF_ARRAY(hf_direct_copy *) spares; /* kept, since fresh memory costs more than a copy */
} hf_climb;

/* The caller sets `timeline` and `start_seconds` in the result, and clears it. */
hf_climb hf_climb_begin(hf_process *process, bool reads_directly);
void hf_climb_clear(hf_climb *climb);

/* Does what is due. Call it after each of the recorder's steps. */
void hf_climb_step(hf_climb *climb);

/* Weighs what is left, after a last copy if the process still runs. Only `highest` is kept. */
void hf_climb_end(hf_climb *climb);

/* Takes in what one thread held, as another capture has measured it. */
void hf_climb_note(hf_climb *climb, uint32_t thread_id, int64_t live_bytes, double at_seconds);

/* Builds the graph of the largest heap at the peak, once. The caller frees what *out has. */
hf_status hf_climb_build(hf_direct_heap *out, hf_climb *climb, hf_warnings *warnings,
                         hf_error *err);

/* Frees the highest copy, where another process has gone higher. */
void hf_climb_drop_copy(hf_climb *climb);

#endif
