/* Finds the same items in the tallies of two runs. */
#ifndef HF_GATE_MERGE_H
#define HF_GATE_MERGE_H

#include "gate/tally.h"

/* Each item's place in `into`, where those that it lacks are added empty. The caller frees it. */
uint32_t *hf_tally_merge(hf_tally *into, const hf_tally *from);

/* Widens the bands by one more run of the same build. */
void hf_tally_add_run(hf_tally *into, const hf_tally *run);

#endif
