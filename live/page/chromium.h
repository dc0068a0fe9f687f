/* Starts Chrome, Chromium or Edge with a profile of its own, and cleans up after it. */
#ifndef HF_LIVE_PAGE_CHROMIUM_H
#define HF_LIVE_PAGE_CHROMIUM_H

#include "system/system.h"

/* Zeroed, it is stopped. It must not move while it runs. */
typedef struct {
    char *profile;
    char *address; /* of its inspector */
    hf_started process;
    hf_standby standby;
} hf_chromium;

/* The caller stops *out in any case. */
hf_status hf_chromium_start(hf_chromium *out, bool has_window, double timeout_seconds,
                            hf_error *err);
void hf_chromium_stop(hf_chromium *browser);

#endif
