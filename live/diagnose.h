/* `diagnose`: watches a program for a leak, keeps the evidence, and gives the verdict. */
#ifndef HF_LIVE_DIAGNOSE_H
#define HF_LIVE_DIAGNOSE_H

#include "answers/request.h"
#include "live/page/page.h"

typedef struct {
    hf_whereabouts whereabouts;
    hf_capture_choice capture;
    hf_page_plan page;
    const char *work; /* a shell command, or NULL */
    hf_given_number duration_seconds;
    double timeout_seconds;
    bool traces;
    bool opens;                /* the report, in a browser */
    const hf_request *request; /* how to read the snapshots and give the verdict; it has no files */
} hf_diagnosis;

/* Fails where there is too little evidence for a verdict. */
hf_status hf_diagnose(bool *is_finding, const hf_diagnosis *diagnosis, hf_error *err);

#endif
