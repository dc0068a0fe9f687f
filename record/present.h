/* Shows what was recorded, by asking the questions that suit it. */
#ifndef HF_RECORD_PRESENT_H
#define HF_RECORD_PRESENT_H

#include "record/keep.h"
#include "record/output.h"

/*
 * Renders the output, and gives a series' verdict. Where evidence is lacking and nothing grew, it
 * shows the last snapshot alone, so that nothing says "No leak".
 */
hf_status hf_present(bool *is_finding, const hf_request *request, const hf_record_output *output,
                     const hf_kept *kept, bool lacks_evidence, hf_error *err);

#endif
