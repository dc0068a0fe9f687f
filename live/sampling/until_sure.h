/* `diagnose` by allocation samples: polls a running program until the verdict is sure. */
#ifndef HF_LIVE_SAMPLING_UNTIL_SURE_H
#define HF_LIVE_SAMPLING_UNTIL_SURE_H

#include "answers/request.h"
#include "live/sampling/sampler.h"
#include "record/program/work.h"

/*
 * `duration_seconds` is 0 for the usual limit. It fails if there is no growth, and too little
 * evidence for "No leak". The caller clears *out in any case, which is detached.
 */
hf_status hf_sample_until_sure(hf_sampler *out, hf_recorder *recorder, hf_work *work,
                               const hf_request *request, double duration_seconds, hf_error *err);

#endif
