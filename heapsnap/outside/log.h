/* What `diagnose` saw of a process's memory outside the heap. It is kept beside the snapshots. */
#ifndef HF_HEAPSNAP_OUTSIDE_LOG_H
#define HF_HEAPSNAP_OUTSIDE_LOG_H

#include "alloc/profile.h"
#include "base/source.h"

#define HF_OUTSIDE_LOG_ENDING ".outside.json"

typedef struct {
    int64_t time_ms;
    int64_t anonymous_bytes; /* the resident memory that is of no file; the next three are in it */
    int64_t heap_bytes;      /* V8's, of all threads */
    int64_t arena_bytes;     /* malloc's, in use or not */
    int64_t wasm_bytes;
    int64_t malloc_bytes;   /* in use */
    int64_t external_bytes; /* that V8 knows its objects to own, as in Buffers */
    int64_t thread_count;
} hf_outside_reading;

typedef HF_ARRAY(hf_outside_reading) hf_outside_readings;

typedef enum {
    HF_STAGE_UNTOUCHED, /* before the first snapshot */
    HF_STAGE_COLLECTED, /* after the last, each following a full collection, or a trough */
    HF_STAGE_ALONE,     /* then, with no collection forced */
    HF_STAGE_COUNT,
} hf_outside_stage;

/* Zeroed, it is empty. */
typedef struct {
    hf_outside_readings stages[HF_STAGE_COUNT];
    int64_t window_ms; /* that the program ran between the first and the last kept snapshot; or 0 */
    int64_t least_rate; /* bytes a second that count as growth, or 0 for the usual; not stored */
    hf_profile *stacks; /* the sampled bytes that stayed, with native frames last; or NULL */
} hf_outside_log;

/* Every number that it gives is from 0 to 2^50. The caller clears *out in any case. */
hf_status hf_outside_log_read(hf_outside_log *out, hf_source *in, hf_error *err);

/* `stacks` is JSON, as heapflame-outside.js gives it, or empty. */
void hf_outside_log_write(hf_sink *out, const hf_outside_log *log, hf_text stacks);

void hf_outside_log_clear(hf_outside_log *log);

#endif
