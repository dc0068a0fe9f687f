/* What a diagnosis found, as far as a later one needs it for a comparison. */
#ifndef HF_ANSWERS_SERIES_RESULT_H
#define HF_ANSWERS_SERIES_RESULT_H

#include "answers/request.h"
#include "heapsnap/series/judgement.h"

/* In the folder that `diagnose` keeps. */
#define HF_RESULT_FILE "diagnosis.json"

typedef struct {
    char *holder, *path; /* as in a finding; the path may be empty */
    int64_t gain_bytes;
    size_t interval_count;
} hf_result_leak;

typedef struct {
    double seconds;      /* that the program ran in all the intervals, or 0 */
    int64_t iterations;  /* of the work in each interval, or 0 */
    bool lacks_evidence; /* as when the program was idle, or the work failed */
    HF_ARRAY(hf_result_leak) leaks;
} hf_result;

/* Without a judgement, it has no leaks. The caller clears it. */
hf_result hf_result_of(const hf_series_request *request, const hf_judgement *judgement);
void hf_result_clear(hf_result *result);

/* Reads that file, or the JSON answer of `diagnose` or `leaks`. The caller clears *out anyway. */
hf_status hf_result_read(hf_result *out, const char *path, hf_error *err);

/* Writes the request's `result_path`, if it has one. A failure is a warning. */
void hf_result_keep(const hf_request *request, const hf_judgement *judgement);

#endif
