/*
 * The Unix socket over which heapflame gives orders to the processes that it records. Each sends
 * its process id on a line, and then a line for each order that it has carried out.
 */
#ifndef HF_RECORD_CONTROL_H
#define HF_RECORD_CONTROL_H

#include "base/error.h"

#include <sys/types.h>

typedef struct {
    int descriptor;
    uint64_t process;
    bool introduced; /* `process` is complete */
    size_t unanswered_orders;
} hf_watcher;

typedef struct {
    int listener;
    HF_ARRAY(hf_watcher) watchers; /* one for each living process */
} hf_control;

/* Whether a socket in this folder would have a short enough path. */
bool hf_control_fits(const char *folder);

/* The caller closes *out in any case. */
hf_status hf_control_open(hf_control *out, const char *folder, hf_error *err);
void hf_control_close(hf_control *control);

/* Waits a moment for processes to come, answer or go. */
void hf_control_poll(hf_control *control);

/* Sends one line to every process. */
void hf_control_order(hf_control *control, const char *format, ...) HF_PRINTF(2, 3);

bool hf_control_is_idle(const hf_control *control);
bool hf_control_reaches(const hf_control *control, pid_t process);

#endif
