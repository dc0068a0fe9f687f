/*
 * Decides when a process's heap is worth measuring, and when it is worth another copy. A measuring
 * counts garbage, so it only tells by how much the live size may have risen since a copy was
 * weighed. This has no clock of its own.
 */
#ifndef HF_LIVE_PEAK_TRIGGER_H
#define HF_LIVE_PEAK_TRIGGER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t old_bytes;    /* of all but the youngest objects, with garbage */
    int64_t mapped_bytes; /* of the heaps' pages, which count in RSS only once they are used */
    int64_t rss_bytes;
} hf_trigger_reading;

typedef struct {
    int64_t heap_bytes, outside_bytes;
} hf_trigger_rise;

/* Zeroed, it has seen nothing. */
typedef struct {
    hf_trigger_reading reading; /* the last */
    int64_t unused_bytes;       /* of `mapped_bytes`, which RSS has not risen by yet */
    int64_t rss_bytes;          /* which may be from after that reading */
    int64_t others_bytes;       /* what the job's other processes hold; the caller sets it */

    /* Of the process's address space, which is the cheapest to look at: */
    int64_t space_bytes, measured_space_bytes,
        copied_space_bytes;    /* at the last look, measuring and copy */
    bool has_space_jumped;     /* between two looks, since the last measuring */
    int looks_until_measuring; /* or 0 */
    double measuring_seconds,
        next_measuring_seconds; /* what the last cost, and when the next is due */

    /* Since the last copy: */
    int64_t allocated_bytes; /* for young objects */
    int64_t burst_bytes; /* the most of that between two glances, or half of that before the copy */
    int64_t promoted_bytes; /* the rises of `old_bytes`, whatever was collected between them */
    int64_t outside_bytes;  /* the rise of RSS that the heaps do not explain */

    /* Of the last copy: */
    bool has_copied;
    bool was_at_jump; /* it followed an urgent measuring */
    double copied_seconds, cost_seconds;
    int64_t copied_bytes; /* its live size, which is a guess until it is weighed */
    int64_t others_bytes_then;
    int64_t allocated_before; /* between the one before and it */
    hf_trigger_rise rise_before;

    /* Of the last that was weighed: */
    int64_t weighed_bytes, young_bytes, highest_bytes;
    double survival; /* what the live size rose by since the one before, for each allocated byte */
    hf_trigger_rise garbage; /* by which the readings had risen more than the live size */
} hf_trigger;

typedef enum {
    HF_COPY_NOT_DUE,
    HF_COPY_AFFORDABLE, /* it would make the figure more exact, and cost little of the job's time */
    HF_COPY_NEEDED,     /* or else the peak may be missed by more than we promise */
} hf_copy_need;

typedef enum {
    HF_MEASURING_NOT_DUE,
    HF_MEASURING_DUE,
    HF_MEASURING_URGENT, /* there may be a large object that soon dies, so stop the process first */
} hf_measuring_need;

/* Times leave out the process's pauses and its waits for a CPU, so that load is no matter. */
hf_measuring_need hf_trigger_look(hf_trigger *trigger, int64_t space_bytes, double now_seconds);
void hf_trigger_measured(hf_trigger *trigger, double now_seconds, double cost_seconds);

/* Takes in what a measuring or a copy has found. */
void hf_trigger_read(hf_trigger *trigger, hf_trigger_reading reading);

/* Takes in what costs little, and is looked at more often: RSS, and the allocation since then. */
void hf_trigger_glance(hf_trigger *trigger, int64_t rss_bytes, int64_t allocated_bytes);

/*
 * Whether a copy may be needed by the next glance. Glances are then HF_NEAR_GLANCES times as
 * frequent.
 */
enum { HF_NEAR_GLANCES = 5 };
bool hf_trigger_is_near(const hf_trigger *trigger);

hf_copy_need hf_trigger_need(const hf_trigger *trigger, double now_seconds);
void hf_trigger_copied(hf_trigger *trigger, double now_seconds, double cost_seconds);

/* Takes in the last copy's live size, of which `young_bytes` have yet to be promoted. */
void hf_trigger_weighed(hf_trigger *trigger, int64_t live_bytes, int64_t young_bytes);

/* Then takes in the size of a new large object to which nothing led in that copy. */
void hf_trigger_missed(hf_trigger *trigger, int64_t bytes);

/* Whether the process clearly holds less than it once did, so that it may end without a last copy.
 */
bool hf_trigger_is_past_peak(const hf_trigger *trigger);

/* Whether such a rise would make a copy needed, if it is alive. */
bool hf_trigger_is_jump(const hf_trigger *trigger, int64_t rise_bytes);

#endif
