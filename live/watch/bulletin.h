/* What `watch` has to show so far: its folder, and a line whenever the verdict changes. */
#ifndef HF_LIVE_WATCH_BULLETIN_H
#define HF_LIVE_WATCH_BULLETIN_H

#include "answers/request.h"
#include "live/sampling/sampler.h"

typedef struct {
    const hf_request *request;
    char *folder, *page;
    hf_names polls;
    char *title; /* of the page, with the time of its last update; or NULL */
    char *told;  /* the verdict and its subject, as of the last line; or NULL */
} hf_bulletin;

/* Makes the folder, beside the request's output. The caller closes *out in any case. */
hf_status hf_bulletin_open(hf_bulletin *out, const hf_request *request, hf_error *err);

/* Each file is replaced whole. A failure is a warning, since the next update may succeed. */
void hf_bulletin_update(hf_bulletin *bulletin, const hf_sampler *sampler);

/* Removes the folder if nothing was ever put there. */
void hf_bulletin_close(hf_bulletin *bulletin);

/* A note with the time, for a log. */
void hf_announce(const char *format, ...) HF_PRINTF(1, 2);

#endif
