/* Tests a layout: the graph that the reader builds with it must agree with V8's own snapshot. */
#ifndef HF_DIRECT_LEARN_GATE_H
#define HF_DIRECT_LEARN_GATE_H

#include "direct/learn/sample.h"

/* The sample is of the script `examine`. Fails with HF_USAGE and the first thing that differs. */
hf_status hf_check_layout(const hf_layout *layout, const hf_sample *sample, hf_error *err);

#endif
