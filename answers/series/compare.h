/* --compare: which of an earlier diagnosis's leaks are fixed, which remain, and which are new. */
#ifndef HF_ANSWERS_SERIES_COMPARE_H
#define HF_ANSWERS_SERIES_COMPARE_H

#include "answers/series/result.h"
#include "base/document.h"

/* Fails if the request names an earlier diagnosis that cannot be used. */
hf_status hf_check_earlier(const hf_request *request, hf_error *err);

/* For a comparison, gives a request for a kept folder what `diagnose` knew of that run. */
hf_status hf_recall_run(hf_request *request, hf_error *err);

/* Adds what a later comparison needs, and the comparison if the request asks for one. */
hf_status hf_add_comparison(hf_document *out, const hf_request *request,
                            const hf_judgement *judgement, hf_error *err);

#endif
