/* Shows what was recorded, by asking the questions that suit it. */
#ifndef HF_RECORD_RESULTS_PRESENT_H
#define HF_RECORD_RESULTS_PRESENT_H

#include "record/results/keep.h"
#include "record/results/output.h"

/*
 * Renders the output, and gives a series' verdict. Where evidence is lacking and nothing grew, it
 * shows the last snapshot alone, so that nothing says "No leak".
 */
hf_status hf_present(bool *is_finding, const hf_request *request, const hf_record_output *output,
                     const hf_kept *kept, bool lacks_evidence, hf_error *err);

/* Says in notes which functions a profile weighs most in, and how fast they made garbage. */
void hf_present_sites(const hf_request *request, const hf_record_output *output,
                      const hf_kept *kept);

/* Says in a note what filled the heap of the first process that died, if that was caught. */
void hf_present_last_look(const hf_request *request, const hf_kept *kept);

/* Refuses, before anything is recorded, what the verdict or the report would refuse afterwards. */
hf_status hf_check_presentable(const hf_request *request, hf_error *err);

/* Gives the verdict on a series as the request asks, and then writes its report. */
hf_status hf_present_diagnosis(bool *is_finding, const hf_request *request, const hf_kept *kept,
                               const char *report_path, hf_error *err);

#endif
