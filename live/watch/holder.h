/* Samples show where a leak is allocated. Three direct reads of that thread show what holds it. */
#ifndef HF_LIVE_WATCH_HOLDER_H
#define HF_LIVE_WATCH_HOLDER_H

#include "answers/request.h"
#include "live/sampling/sampler.h"

/* Of one thread at a time, so that the folder never has more than three snapshots. */
typedef struct {
    unsigned source_number; /* 0 if none is under way */
    double read_seconds;    /* of the last read */
    hf_names paths;
} hf_holder_search;

/*
 * After a poll: takes the next read if the thread leaks, and with the third sets its run's
 * `holder`. Each thread is searched once.
 */
void hf_search_for_holder(hf_holder_search *search, hf_sampled_source *source,
                          const hf_request *request);

/* Removes the snapshots. */
void hf_abandon_search(hf_holder_search *search);

#endif
