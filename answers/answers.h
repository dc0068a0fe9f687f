/* The questions that can be asked. Each turns a request into an answer. */
#ifndef HF_ANSWERS_ANSWERS_H
#define HF_ANSWERS_ANSWERS_H

#include "answers/load/input.h"
#include "base/document.h"

/* Zeroed, an answer is empty. */
typedef struct {
    hf_document document;
    bool is_written;    /* it is no document but a picture or a file, which went to the output */
    bool is_finding;    /* a leak, or a failed check */
    char *closing_note; /* for the log, once the answer is written; may be NULL */
    hf_input input;     /* its tables may read this as they are written */
} hf_answer;

/* Adds to *out, which the caller clears in any case. */
typedef hf_status hf_answerer(hf_answer *out, const hf_request *request, hf_error *err);

hf_answerer hf_answer_overview, hf_answer_summary, hf_answer_why, hf_answer_show, hf_answer_objects,
    hf_answer_tree, hf_answer_strings, hf_answer_export;
hf_answerer hf_answer_flame, hf_answer_report;
hf_answerer hf_answer_leaks, hf_answer_diff;
hf_answerer hf_answer_baseline, hf_answer_check;
hf_answerer hf_answer_redact;

/* Answers, and keeps the rows that the request's offset asks for. The caller clears *out. */
hf_status hf_answer_with(hf_answer *out, hf_answerer *answerer, const hf_request *request,
                         hf_error *err);

void hf_answer_clear(hf_answer *answer);

/* Answers, writes the result to the request's output, and frees it. */
hf_status hf_respond(bool *is_finding, hf_answerer *answerer, const hf_request *request,
                     hf_error *err);

#endif
