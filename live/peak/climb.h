/* Follows the memory of one process, and keeps a look at its heaps from when they held the most. */
#ifndef HF_LIVE_PEAK_CLIMB_H
#define HF_LIVE_PEAK_CLIMB_H

#include "live/peak/timeline.h"
#include "live/peak/trigger.h"
#include "record/process/process.h"

/* A copy of all the heaps of the process. Zeroed, there is none. */
typedef struct {
    hf_direct_copy *copy;
    double seconds; /* since the job started */
    hf_trigger_reading reading;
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
    int64_t
        brief_bytes; /* what it may have reached with a large object that no copy caught alive */
    double at_seconds;
    uint32_t thread_id; /* of its largest heap */

    /* Of direct reads: */
    hf_direct_process *direct;
    char *refusal;      /* why there are none, or why the last one failed; or NULL */
    bool lacked_memory; /* for a copy, which `refusal` then tells of */
    bool has_samples;   /* the copies have the allocation samples too */
    hf_trigger trigger;
    double running_seconds;                  /* without its pauses and its waits for a CPU */
    double clocked_seconds, starved_seconds; /* when that was last added to */
    size_t leaving_count;                    /* of threads that have had their last copy */
    bool owes_last_copy;                     /* to a thread that has joined those */
    hf_climb_copy highest;
    hf_climb_copy latest; /* once it is weighed, only its memory is kept, for the next copy */
    bool is_weighing;
    int failed_checks; /* of the last copies in a row */
} hf_climb;

/* The caller sets `timeline` and `start_seconds` in the result, and clears it. */
hf_climb hf_climb_begin(hf_process *process, bool reads_directly);
void hf_climb_clear(hf_climb *climb);

/* Does what is due. Call it after each of the recorder's steps. */
void hf_climb_step(hf_climb *climb);

/* Whether the next step should not wait, as when memory has jumped. Asking costs little. */
bool hf_climb_has_news(hf_climb *climb);

/* Gets a little more of the memory for the next copy. False if there was nothing to do. */
bool hf_climb_make_room(hf_climb *climb);

/* How much of our memory its copies take. */
uint64_t hf_climb_held_bytes(const hf_climb *climb);

/* Gives that memory back while the process waits. The highest copy moves to a file. */
void hf_climb_give_way(hf_climb *climb);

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
