/* Opens the files that `baseline` and `check` are given. Results are the caller's to free. */
#ifndef HF_ANSWERS_GATE_LOAD_H
#define HF_ANSWERS_GATE_LOAD_H

#include "answers/load/input.h"
#include "gate/budgets.h"
#include "gate/tally.h"

/* A whole snapshot, or a profile of bytes. *out is NULL on failure. */
hf_status hf_load_recording(hf_tally **out, const hf_request *request, const char *path,
                            hf_error *err);

/* The same, and it keeps what it has read. The caller clears *input in any case. */
hf_status hf_load_run(hf_tally **out, hf_input *input, const hf_request *request, const char *path,
                      hf_error *err);

/* A baseline file, or else a recording. *out is NULL on failure. */
hf_status hf_load_baseline(hf_tally **out, bool *is_recording, const hf_request *request,
                           const char *path, hf_error *err);

/* The caller clears *out in any case. */
hf_status hf_load_budgets(hf_budgets *out, const char *path, hf_error *err);

/* Refuses a snapshot beside a profile, and warns if they are from two versions of V8. */
hf_status hf_check_comparable(const hf_request *request, const hf_tally *a, const char *a_path,
                              const hf_tally *b, const char *b_path, hf_error *err);

#endif
