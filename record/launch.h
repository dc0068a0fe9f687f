/* Runs a program with the preload, and stays with it until its recordings are staged. */
#ifndef HF_RECORD_LAUNCH_H
#define HF_RECORD_LAUNCH_H

#include "record/plan.h"

typedef struct {
    int exit_status; /* as a shell gives it; 0 if heapflame stopped the program as planned */
    int signal;      /* that killed it, or 0 */
} hf_ending;

/* `words` ends in NULL. Interrupts must be caught: see interrupt.h. */
hf_status hf_launch(hf_ending *out, char *const *words, const hf_record_plan *plan,
                    const char *staging, hf_error *err);

#endif
