/* Writes the outcome of `check`, in the format that the request asks for. */
#ifndef HF_ANSWERS_GATE_ANSWER_H
#define HF_ANSWERS_GATE_ANSWER_H

#include "answers/answers.h"
#include "gate/verdict.h"
#include "heapsnap/heap.h"

typedef struct {
    const hf_request *request;
    const hf_comparison *comparison;
    const hf_verdict *verdict;
    const hf_heap *heap;        /* that was checked; NULL for a profile */
    bool baseline_is_recording; /* a snapshot or a profile, and not a baseline file */
} hf_outcome;

hf_status hf_report_outcome(hf_answer *out, const hf_outcome *outcome, hf_error *err);

#endif
