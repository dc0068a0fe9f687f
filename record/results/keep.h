/* Chooses the recording to draw, and moves all of them to their final names. */
#ifndef HF_RECORD_RESULTS_KEEP_H
#define HF_RECORD_RESULTS_KEEP_H

#include "record/process/process.h"
#include "record/process/staging.h"
#include "system/folder.h"

typedef struct {
    /* The caller sets these. */
    char *stem;                /* that the paths start with */
    const hf_thread *foremost; /* whose files get the plain names; NULL to choose by size */
    bool is_quiet;

    hf_names paths;      /* of that thread, oldest first; none if nothing was recorded */
    hf_staged_type type; /* of the last one */
    char *peak;          /* its earlier profile, if that is much heavier than its last; or NULL */
    int64_t peak_bytes, last_bytes;
    double seconds; /* from its start to its heaviest profile */
    bool counts_freed;
    hf_collections collections;
    hf_names series;     /* the snapshots of every thread that has several */
    hf_names last_looks; /* the heaps of processes shortly before they died */
} hf_kept;

/*
 * Moves the recordings out of the family's staging folder, and says which they are. It replaces no
 * file. The caller clears *kept in any case.
 */
hf_status hf_keep_recordings(hf_kept *kept, const hf_process_family *family, hf_error *err);
void hf_kept_clear(hf_kept *kept);

#endif
