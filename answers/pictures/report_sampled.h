/* The report on polls of an allocation profile. */
#ifndef HF_ANSWERS_PICTURES_REPORT_SAMPLED_H
#define HF_ANSWERS_PICTURES_REPORT_SAMPLED_H

#include "answers/pictures/page.h"
#include "answers/series/sampled.h"

/* The verdict, memory over time, and what survives in the gravest thread. */
void hf_report_sampled(hf_page *page, const hf_request *request, const hf_sampled *sampled);

#endif
