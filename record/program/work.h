/* The load that `diagnose` runs again and again: a shell command, or a round of clicks. */
#ifndef HF_RECORD_PROGRAM_WORK_H
#define HF_RECORD_PROGRAM_WORK_H

#include "system/system.h"

typedef struct {
    const char *command; /* NULL if there is none */
    /* If set, this starts a run in the command's place. It sees to `is_running` and `runs` itself.
     */
    void (*start)(void *context);
    void *context;
    hf_started process;
    bool is_running;
    uint32_t runs, failures; /* that have ended by themselves */
    int failed_status;       /* of the last failure */
} hf_work;

/* Does nothing if it is running, or has no command. */
hf_status hf_work_start(hf_work *work, hf_error *err);

/* Does not wait. */
bool hf_work_is_running(hf_work *work);

/* Ends a command that is under way, with all that it started. */
void hf_work_stop(hf_work *work);

#endif
