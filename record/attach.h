/* Records a program that is already running, over one connection to its inspector. */
#ifndef HF_RECORD_ATTACH_H
#define HF_RECORD_ATTACH_H

#include "record/plan.h"

typedef struct {
    const char *address;
    const char *target; /* or NULL */
    double timeout_seconds;
} hf_attach_options;

/* What was whole before a failure stays in `staging`. Interrupts must be caught. */
hf_status hf_attach(const hf_attach_options *options, const hf_record_plan *plan,
                    const char *staging, hf_error *err);

#endif
