/*
 * The Node-API addon that measures malloc in a program, and samples its calls. It links to nothing,
 * so that one file loads under glibc and musl: all that it calls is in Node's process already.
 */
#ifndef HF_LIVE_OUTSIDE_LIBRARY_LIBRARY_H
#define HF_LIVE_OUTSIDE_LIBRARY_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A function that the process may lack is NULL. */
#define HF_OPTIONAL __attribute__((weak, visibility("default")))

/* imports.c */

typedef struct {
    const char *name;
    void *replacement; /* which must call the function by that name */
    bool spares_v8;    /* whose calls are for its own heap */
} hf_hook;

/* Points the imports of every loaded file at the hooks, or back. A hook without a name ends them.
 */
void hf_set_hooks(const hf_hook *hooks, bool is_on);

/* samples.c */

enum { HF_NATIVE_DEPTH = 32, HF_SLOT_BITS = 15, HF_SLOT_COUNT = 1 << HF_SLOT_BITS };

typedef struct {
    uint64_t bytes;         /* that it stands for; 0 for a call that queues work for a thread */
    int64_t from_us, to_us; /* when it waited for V8's profiler; both 0 if it did not */
    uint32_t site;          /* equal for equal native stacks, and below HF_SLOT_COUNT */
    uint32_t depth;
    bool is_other_thread;          /* than the one whose JavaScript is profiled */
    void *frames[HF_NATIVE_DEPTH]; /* innermost first */
} hf_sample;

/* The numbers are heapflame-outside.js's too. */
typedef enum { HF_SAMPLE_MEMORY, HF_SAMPLE_THREADS, HF_SAMPLE_WASM, HF_SUBJECT_COUNT } hf_subject;

/* Call these on the thread whose JavaScript is profiled, once each. */
void hf_start_sampling(hf_subject wanted);
void hf_stop_sampling(void);

/* After stopping: the next sample that was never freed, or NULL. *cursor starts at 0. */
const hf_sample *hf_next_live_sample(size_t *cursor);

/* profiler.c */

/* Each takes a JavaScript string, by which V8 knows the profile. False if V8 lacks a function. */
bool hf_start_profiler(void *title);
void hf_stop_profiler(void *title);

/* An address in the file that has V8. */
uintptr_t hf_address_in_v8(void);

/* After stopping: a line "J, function, file, line" for each frame of the tick in that time. */
void hf_write_tick(FILE *out, int64_t from_us, int64_t to_us);
void hf_free_profiler(void);

#endif
