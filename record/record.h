/* `record`: follows a plan, keeps what was recorded, and shows it. */
#ifndef HF_RECORD_RECORD_H
#define HF_RECORD_RECORD_H

#include "record/program/recorder.h"
#include "record/results/output.h"

typedef struct {
    hf_whereabouts whereabouts;
    hf_record_plan plan;
    hf_record_output output;
    const hf_request *request; /* how to read and show the recordings; it has no files */
} hf_recording;

typedef struct {
    bool is_finding;
    hf_ending ending; /* of a program that we started */
} hf_recording_result;

/* Whatever was recorded is kept and shown, even if the recording then failed. */
hf_status hf_record(hf_recording_result *out, const hf_recording *recording, hf_error *err);

#endif
