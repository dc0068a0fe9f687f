/* Takes snapshots of a running program as the pacer says, until they give a sure verdict. */
#ifndef HF_LIVE_PACING_OBSERVE_H
#define HF_LIVE_PACING_OBSERVE_H

#include "live/pacing/assess.h"
#include "record/program/recorder.h"
#include "record/program/work.h"

typedef struct {
    /* The caller sets these. */
    hf_recorder *recorder;
    hf_request *request;
    hf_work work;

    hf_pacer pacer; /* only its window's snapshots stay staged, of the threads that have them all */
    hf_assessment assessment; /* of that window */
    hf_pace end;              /* HF_PACE_WAIT if the program ended, or the user interrupted */
    hf_stretch total;         /* at that end */
    bool has_hinted;
} hf_observation;

/* Of every thread. Round 0 is none. */
void hf_discard_round(const hf_process_family *family, uint32_t round);

/* `duration_seconds` is 0 for the usual limits. The caller frees the probes in any case. */
hf_status hf_observe(hf_observation *observation, double duration_seconds, hf_error *err);

/* Fails, and says what was seen and what to do next, unless the evidence would bear out "No leak".
 */
hf_status hf_check_observation(const hf_observation *observation, hf_error *err);

/* Parts of that check: the work failed, or a server had no client; the watch was cut short. */
hf_status hf_check_load(const hf_work *work, const hf_process_family *family, hf_stretch watched,
                        hf_stretch interval, hf_error *err);
hf_status hf_fail_as_cut_short(const hf_recorder *recorder, hf_error *err);

#endif
