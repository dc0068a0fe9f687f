/* Tells the program what the library is doing, for progress, timings and notes. */
#ifndef HF_BASE_PHASE_H
#define HF_BASE_PHASE_H

#include "base/text.h"

/* Each may be NULL. The first two may be called from two threads at once. */
typedef struct {
    void (*on_progress)(const char *activity, uint64_t done_bytes, uint64_t total_bytes);
    void (*on_phase_end)(const char *name, double seconds);
    void (*on_note)(hf_text message);
    void (*on_clear)(void);
} hf_observer;

/* Call before any thread starts. */
void hf_set_observer(hf_observer observer);

typedef struct {
    const char *name;
    double start_seconds;
} hf_phase;

hf_phase hf_phase_begin(const char *name);
void hf_phase_end(hf_phase phase);

/* `total_bytes` is 0 when it is not known. */
void hf_report_progress(const char *activity, uint64_t done_bytes, uint64_t total_bytes);

/* Takes the progress line away, before other output. */
void hf_clear_progress(void);

/* A line that is not a result, such as the name of a file written. It may hold text from a file. */
void hf_note(const char *format, ...) HF_PRINTF(1, 2);

/* A clock that never goes back. */
double hf_now_seconds(void);

/* The CPU time that this thread has used, and that all have. */
double hf_thread_cpu_seconds(void);
double hf_process_cpu_seconds(void);

#endif
