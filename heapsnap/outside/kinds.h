/* Tells apart the kinds of memory outside the heap. docs/native-memory.md has the rules in words.
 */
#ifndef HF_HEAPSNAP_OUTSIDE_KINDS_H
#define HF_HEAPSNAP_OUTSIDE_KINDS_H

#include "heapsnap/leaks/finding.h"
#include "heapsnap/outside/log.h"

enum {
    HF_OUTSIDE_STRETCHES = 3,          /* a kind grows if it gains in so many in a row */
    HF_OUTSIDE_LEAST_RATE = 200000,    /* bytes a second; compiling and caches take less */
    HF_OUTSIDE_MUCH_BYTES = 32000000,  /* less is not worth explaining, unless it grows */
    HF_OUTSIDE_NODES_BYTES = 24000000, /* what Node itself may have there */
};

typedef enum {
    HF_OUTSIDE_LEAK,
    HF_OUTSIDE_LATE_GARBAGE,
    HF_OUTSIDE_FRAGMENTATION,
    HF_OUTSIDE_THREADS,
    HF_OUTSIDE_WASM,
    HF_OUTSIDE_MAPPED,
    HF_OUTSIDE_KIND_COUNT,
} hf_outside_kind;

typedef struct {
    const char *code;    /* as scripts know it */
    const char *meaning; /* follows a size and "is" */
    hf_cause cause;
    const char *fix; /* NULL if its cause's will do */
} hf_outside_descriptor;

const hf_outside_descriptor *hf_describe_outside(hf_outside_kind kind);

typedef struct {
    hf_outside_kind kind;
    int64_t bytes; /* that it gained, if it grows */
    bool grows;    /* whatever is collected */
} hf_outside_share;

/* Those that grow come first, and then the largest. */
typedef struct {
    hf_outside_share items[HF_OUTSIDE_KIND_COUNT];
    size_t count;
} hf_outside_shares;

/* `heap_rate` is the bytes a second that snapshots explain; they count Buffers, for one. */
hf_outside_shares hf_judge_outside(const hf_outside_log *log, int64_t heap_rate);

/* Whether some kind has gained in each stretch between the collected readings so far. */
bool hf_outside_may_grow(const hf_outside_log *log);

/*
 * Whether the readings stay within what the least rate would gain meanwhile. A fall counts as much
 * as a rise, since garbage that is freed can hide a leak.
 */
bool hf_outside_is_level(const hf_outside_readings *readings);

/* Whether the readings gained, from first to last, less than `rate` bytes a second. */
bool hf_outside_gains_less(const hf_outside_readings *readings, int64_t rate);

/* What native code had in use both before and after the snapshots, if that is much; or else 0. */
int64_t hf_outside_steady_bytes(const hf_outside_log *log);

/* What is neither V8's heap nor its Buffers, nor free room of malloc's. */
int64_t hf_outside_bytes(hf_outside_reading reading);

#endif
