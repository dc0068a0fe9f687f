/* Runs a job to its end, and follows each of its processes. */
#ifndef HF_LIVE_PEAK_JOB_H
#define HF_LIVE_PEAK_JOB_H

#include "live/peak/climb.h"
#include "record/program/recorder.h"

typedef struct {
    hf_recorder recorder;
    hf_capture_choice capture;
    HF_ARRAY(hf_climb) climbs;
    hf_timeline timeline;
    double start_seconds, seconds;
    int64_t highest_rss_bytes; /* of all processes together */

    /* Of V8's snapshots: */
    HF_ARRAY(double) round_seconds;
    int64_t snapshot_heap_bytes, snapshot_rss_bytes; /* after the last round */
    bool has_ample_room;      /* so memory for the next copies may be taken ahead */
    double next_room_seconds; /* when that is next looked at */
    size_t turn;              /* counts through the climbs, between steps */
} hf_peak_job;

/* The caller sets `capture`, does not move the job, and clears it in any case. */
hf_status hf_peak_job_run(hf_peak_job *job, const char *const *command, const char *staging,
                          hf_warnings *warnings, hf_error *err);
void hf_peak_job_clear(hf_peak_job *job);

/* NULL for a process that was never reached. */
hf_climb *hf_climb_of(const hf_peak_job *job, const hf_process *process);

/* That of a process that died, or else the highest; NULL if none was measured. */
hf_climb *hf_foremost_climb(const hf_peak_job *job);

#endif
