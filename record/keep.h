/* Chooses the recording to draw, and moves all of them to their final names. */
#ifndef HF_RECORD_KEEP_H
#define HF_RECORD_KEEP_H

#include "record/folder.h"
#include "record/staging.h"
#include "record/subject.h"

typedef struct {
    /* The caller sets these. */
    char *stem;                /* that the paths start with */
    const hf_thread *foremost; /* whose files get the plain names; NULL to choose by size */
    bool is_quiet;

    hf_names paths;      /* of that thread, oldest first; none if nothing was recorded */
    hf_staged_type type; /* of the last one */
    hf_names series;     /* the snapshots of every thread that has several */
} hf_kept;

/*
 * Moves the recordings out of the subject's staging folder, and says which they are. It replaces no
 * file. The caller clears *kept in any case.
 */
hf_status hf_keep_recordings(hf_kept *kept, hf_subject *subject, hf_error *err);
void hf_kept_clear(hf_kept *kept);

#endif
