/* Chooses the recording to draw, and moves all of them to their final names. */
#ifndef HF_RECORD_KEEP_H
#define HF_RECORD_KEEP_H

#include "record/folder.h"
#include "record/staging.h"

/* The files of the thread that held the most memory. */
typedef struct {
    hf_names paths;      /* oldest first; none if nothing was recorded */
    hf_staged_kind kind; /* of the last one */
    bool saw_node;       /* whether any process loaded the preload */
} hf_kept;

/*
 * Moves the recordings out of `staging`, to names that start with `stem`, and says which they
 * are. It replaces no file. The caller clears out->paths in any case.
 */
hf_status hf_keep_recordings(hf_kept *out, const char *staging, const char *stem,
                             hf_warnings *warnings, hf_error *err);

#endif
