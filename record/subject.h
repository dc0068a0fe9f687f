/*
 * A program under observation, whether heapflame started it (launch.c) or attached to it
 * (attach.c). `record` and `diagnose` decide when to act, and this does it.
 */
#ifndef HF_RECORD_SUBJECT_H
#define HF_RECORD_SUBJECT_H

#include "record/plan.h"
#include "record/system.h"

typedef struct {
    uint64_t process, id; /* the main thread's id is 0 */
    char *script;         /* of its process */
    double started_seconds, heard_seconds;
    bool has_ended;

    /* These are kept up only for a series. */
    int64_t
        used_bytes; /* of its heap, garbage included; negative when the next reading is to set it */
    int64_t heap_bytes;      /* what V8 has set aside */
    int64_t allocated_bytes; /* at least this much so far, in the heap or outside */
    hf_sink memory_log;      /* of the process, in a main thread */
    uint64_t next_sample_ms;
    uint64_t highest_rss_bytes; /* since its last snapshot */

    double starved_seconds; /* that its process has waited for a CPU, where the system tells */
    double stirred_at;      /* when it had last allocated much, less that waiting */
    int64_t stirred_bytes;  /* its allocated bytes then */

    uint32_t snapshot_count;
    bool is_wanted; /* for the snapshot under way */
    bool is_silent; /* it is blocked, and no longer waited for */
    bool missed_snapshot;
} hf_thread;

typedef struct hf_subject hf_subject;

typedef struct {
    hf_status (*step)(hf_subject *subject, hf_error *err);
    /* Stages one for each wanted thread that can be reached, and unmarks those that are excused. */
    hf_status (*snapshot)(hf_subject *subject, uint32_t number, hf_error *err);
    /* `order` is "MILLISECONDS PLAN". Sets `is_tracing`, or warns. Steps then carry it on. */
    void (*start_tracing)(hf_subject *subject, size_t thread, const char *order);
    void (*stop_tracing)(hf_subject *subject);
    /* Stages what is left to save, unless `status` is a failure, and lets go. Frees `driver`. */
    hf_status (*finish)(hf_subject *subject, hf_status status, hf_error *err);
} hf_subject_methods;

struct hf_subject {
    const hf_record_plan *plan;
    const char *staging;
    hf_warnings *warnings;
    const hf_subject_methods *methods; /* NULL once it is closed */
    void *driver;

    HF_ARRAY(hf_thread) threads; /* one that ends keeps its place */
    bool was_running;            /* before we came, so it is past its start */
    bool has_ended;              /* or there is nothing more to record */
    hf_ending ending;            /* of one that we started; zero if we stopped it as planned */
    uint32_t snapshot_rounds;
    char *problem; /* the last that a script of ours had, or NULL */
    bool is_tracing;
    hf_sink trace; /* what tracing caught, as JSON */
};

/*
 * Starts the program or attaches to it. Interrupts must be caught until it is closed. The caller
 * closes and then clears *out in any case.
 */
hf_status hf_subject_open(hf_subject *out, const hf_whereabouts *whereabouts,
                          const hf_record_plan *plan, const char *staging, hf_warnings *warnings,
                          hf_error *err);

/* Stops a program that we started, and leaves another running. Returns the first failure. */
hf_status hf_subject_close(hf_subject *subject, hf_status status, hf_error *err);
void hf_subject_clear(hf_subject *subject);

/* Waits a moment, and takes in what happened. */
hf_status hf_subject_step(hf_subject *subject, hf_error *err);

/* Fails if the command ran no program that loaded the preload. */
hf_status hf_subject_check_reach(const hf_subject *subject, hf_error *err);

/* Fails, with the cause, if a thread has fewer snapshots than are needed because it missed some. */
hf_status hf_subject_check_misses(const hf_subject *subject, size_t needed, hf_error *err);

/* Warns of it, and remembers it as the cause of what may go missing. */
void hf_subject_note_problem(hf_subject *subject, hf_text problem);

/* False once it has ended, or the user has interrupted. */
bool hf_subject_goes_on(const hf_subject *subject);
bool hf_subject_has_threads(const hf_subject *subject); /* that have not ended */

/* A thread is inside a native call, and so seems idle when it is not. */
bool hf_subject_is_blocked(const hf_subject *subject);

/* Takes the next round of snapshots, of every thread. Those that got one are left as wanted. */
hf_status hf_subject_snapshot(hf_subject *subject, hf_error *err);

/* Of a thread's staged snapshot. The caller frees the path. */
char *hf_subject_snapshot_path(const hf_subject *subject, const hf_thread *thread, uint32_t round);
bool hf_subject_has_snapshot(const hf_subject *subject, const hf_thread *thread, uint32_t round);
void hf_subject_discard(const hf_subject *subject, hf_thread *thread, uint32_t round);

/* As in "worker 2 of server.js, process 4711". The caller frees it. */
char *hf_thread_describe(const hf_thread *thread);

bool hf_thread_is_blocked(const hf_thread *thread);

/* As in execSync('node server.js'): it fell silent just before another process started. */
bool hf_thread_awaits_process(const hf_subject *subject, const hf_thread *thread);

/* The thread, even if it has ended, or NULL. Valid until the next is added. */
hf_thread *hf_subject_find(const hf_subject *subject, uint64_t process, uint64_t id);

/* For the drivers */

hf_thread *hf_subject_add(hf_subject *subject, uint64_t process, uint64_t id, hf_text script);
void hf_thread_note_heap(hf_thread *thread, int64_t used_bytes, int64_t heap_bytes);

/* Adds a row of the memory log, which docs/native-memory.md describes. */
void hf_thread_note_memory(hf_thread *thread, hf_text row);

/* Takes in a line about tracing or a problem: see control.h. */
void hf_subject_hear(hf_subject *subject, hf_text verb, hf_text rest);

#endif
