/*
 * Reads a baseline's names as the run's. A baseline may name a key that is hidden now, and one of
 * version 1 lists a bundle whole, an element by its tag alone, and no component.
 */
#ifndef HF_GATE_TRANSLATE_H
#define HF_GATE_TRANSLATE_H

#include "gate/comparison.h"

/*
 * The item of the run that stands for each item of the baseline. The run gains empty items for
 * those that it lacks. The caller frees the result.
 */
uint32_t *hf_translate_baseline(hf_tally *run, const hf_tally *baseline);

/* Gives the changes their earlier sizes, and the most that the baseline may have left unlisted. */
void hf_enter_baseline(hf_comparison *comparison, const uint32_t *places);

#endif
