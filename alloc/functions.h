/* A profile's weight by function. */
#ifndef HF_ALLOC_FUNCTIONS_H
#define HF_ALLOC_FUNCTIONS_H

#include "alloc/profile.h"
#include "base/table.h"

/*
 * Every function that has weight, heaviest by itself first: name, file, line, self and total.
 * The total includes callees, and counts a recursive function once. The caller frees it.
 */
hf_table *hf_function_table(const hf_profile *profile, uint32_t metric);

/* Orders frames by name and then by place, to break ties between equal weights. */
int hf_frame_compare(hf_frame a, hf_frame b);

#endif
