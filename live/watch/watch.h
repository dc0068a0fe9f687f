/* `watch`: samples a service for as long as it is wanted, and keeps a page and a profile current.
 */
#ifndef HF_LIVE_WATCH_WATCH_H
#define HF_LIVE_WATCH_WATCH_H

#include "answers/request.h"
#include "record/plan.h"

typedef struct {
    hf_whereabouts whereabouts;
    bool reads_directly;     /* to name the holder of a leak */
    double duration_seconds; /* INFINITY for no limit */
    double timeout_seconds;
    const hf_request *request; /* how to give the verdict; it has no files */
} hf_watch_options;

/* Fails where there is too little evidence for a verdict. */
hf_status hf_watch(bool *is_finding, const hf_watch_options *options, hf_error *err);

#endif
