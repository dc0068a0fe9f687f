/*
 * Version 1 baselines, and the budgets of their time, name a bundle where we now name its sources,
 * and name keys that we now hide. To judge as they did, they get the heap under those names.
 */
#ifndef HF_GATE_NAMING_H
#define HF_GATE_NAMING_H

#include "gate/budgets.h"
#include "gate/tally.h"

/* One run under both namings. One of them may be NULL. */
typedef struct {
    hf_tally *today, *version_1;
} hf_namings;

/* Whether only the names of version 1 can give one of these rules the meaning that it had. */
bool hf_may_need_version_1(const hf_tally *today, const hf_budgets *budgets, bool has_bundles);

/* The tally that the baseline is compared with. `baseline` is a file's, or else NULL. */
hf_tally *hf_main_tally(hf_namings run, const hf_tally *baseline, const hf_budgets *budgets);

/* Removes and returns the rules that mean something only in the other tally. */
hf_rules hf_take_other_rules(hf_budgets *budgets, hf_namings run, const hf_tally *main_tally);

/* Hides the keys that version 1 showed. Call it after judging, and before printing. */
void hf_hide_version_1_keys(hf_tally *tally);

#endif
