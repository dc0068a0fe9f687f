/* Shows what was recorded, by running heapflame's other commands on it. */
#ifndef HF_RECORD_PRESENT_H
#define HF_RECORD_PRESENT_H

#include "record/keep.h"
#include "record/output.h"

/* Renders the output, gives a series' verdict and exit status, and follows --open. */
hf_status hf_present(hf_invocation *run, const hf_record_output *output, const hf_kept *kept,
                     hf_error *err);

#endif
