/* The entries of one leak are made by many functions. This makes one finding of them. */
#ifndef HF_HEAPSNAP_SURVIVORS_JOINING_H
#define HF_HEAPSNAP_SURVIVORS_JOINING_H

#include "heapsnap/survivors/survivors.h"

/* The findings are in order, the gravest first, and stay so. */
void hf_join_findings(hf_sampled_heap *survivors);

#endif
