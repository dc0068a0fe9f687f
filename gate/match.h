/* Finds the items that a rule is about. */
#ifndef HF_GATE_MATCH_H
#define HF_GATE_MATCH_H

#include "gate/budgets.h"
#include "gate/tally.h"

/* Those that match and are not inside another that does. The caller frees the items. */
hf_indexes hf_rule_matches(const hf_tally *tally, const hf_rule *rule);

#endif
