/*
 * Decides when a process's heap is worth another copy. What can be measured for free counts
 * garbage, so it only tells by how much the live size may have risen since a copy was weighed. This
 * has no clock of its own.
 */
#ifndef HF_RECORD_PEAK_TRIGGER_H
#define HF_RECORD_PEAK_TRIGGER_H

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it has seen nothing. */
typedef struct {
    int64_t heap_bytes, rss_bytes; /* at the last reading */

    /* Since the last copy: */
    int64_t heap_rise_bytes; /* the sum of the rises, whatever was collected between them */
    int64_t least_rss_bytes;
    bool has_fallen;

    int64_t risen_bytes;                        /* from the start to the last copy */
    int64_t weighed_risen_bytes, weighed_bytes; /* of the last copy that was weighed */
    int64_t highest_bytes;

    bool has_copied;
    double first_seconds, paused_seconds; /* of the first copy, and for all of them */
    double copied_seconds, cost_seconds;  /* when the last copy was taken, and how long that took */
    bool is_level;                        /* the last that was weighed was no new peak */
} hf_trigger;

typedef enum {
    HF_COPY_NOT_DUE,
    HF_COPY_ROUTINE, /* for what no reading shows: young objects, and Buffers in reused memory */
    HF_COPY_RISING,  /* there may be a new peak */
} hf_copy_need;

void hf_trigger_read(hf_trigger *trigger, int64_t heap_bytes, int64_t rss_bytes);
hf_copy_need hf_trigger_need(const hf_trigger *trigger, double now_seconds);

/* Returns a mark, to be given back with the copy's weight. */
int64_t hf_trigger_copied(hf_trigger *trigger, double now_seconds, double cost_seconds);
void hf_trigger_weighed(hf_trigger *trigger, int64_t mark, int64_t live_bytes);

#endif
