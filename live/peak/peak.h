/* `peak`: runs a job, keeps what was in memory when it was at its largest, and shows that. */
#ifndef HF_LIVE_PEAK_PEAK_H
#define HF_LIVE_PEAK_PEAK_H

#include "answers/request.h"
#include "record/plan.h"
#include "system/system.h"

typedef struct {
    const char *const *command; /* ends in NULL */
    hf_capture_choice capture;
    bool opens;                /* the report, in a browser */
    const hf_request *request; /* how to read the peak and give the answer; it has no files */
} hf_peak_search;

/* *out is how the job ended, even if this fails. */
hf_status hf_find_peak(hf_ending *out, const hf_peak_search *search, hf_error *err);

#endif
