/*
 * Decides when a process's heap is worth another copy. What can be measured for free counts
 * garbage, so it only tells by how much the live size may have risen since a copy was weighed. This
 * has no clock of its own.
 */
#ifndef HF_LIVE_PEAK_TRIGGER_H
#define HF_LIVE_PEAK_TRIGGER_H

#include <stdbool.h>
#include <stdint.h>

/* When a copy was taken. */
typedef struct {
    double seconds;
    int64_t risen_bytes;   /* the sum of all rises until then */
    double paused_seconds; /* for all copies until then, this one too */
} hf_trigger_mark;

/* Zeroed, it has seen nothing. */
typedef struct {
    int64_t heap_bytes, rss_bytes; /* at the last reading */
    int64_t others_bytes;          /* what the job's other processes hold; the caller sets it */

    /* Since the last copy: */
    int64_t heap_rise_bytes; /* the sum of the rises, whatever was collected between them */
    int64_t least_rss_bytes;
    int64_t others_bytes_then;

    bool has_copied;
    hf_trigger_mark copied, weighed; /* the last copy, and the last that was weighed */
    double cost_seconds;             /* for which the last copy stopped the process */
    int64_t weighed_bytes, highest_bytes;
    double bytes_per_second; /* by which the live size rose between the last two weighings */
    bool is_level;           /* the last that was weighed was no new peak */
} hf_trigger;

typedef enum {
    HF_COPY_NOT_DUE,
    HF_COPY_AFFORDABLE, /* it would make the figure more exact, and cost little of the job's time */
    HF_COPY_NEEDED,     /* or else the peak may be missed by more than we promise */
} hf_copy_need;

void hf_trigger_read(hf_trigger *trigger, int64_t heap_bytes, int64_t rss_bytes);
hf_copy_need hf_trigger_need(const hf_trigger *trigger, double now_seconds);

/* The result is to be given back with the copy's weight. */
hf_trigger_mark hf_trigger_copied(hf_trigger *trigger, double now_seconds, double cost_seconds);
void hf_trigger_weighed(hf_trigger *trigger, hf_trigger_mark mark, int64_t live_bytes);

#endif
