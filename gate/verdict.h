/* Applies the limits to a comparison. */
#ifndef HF_GATE_VERDICT_H
#define HF_GATE_VERDICT_H

#include "gate/blame.h"

/* One limit on one item. For a limit on growth, the figures are gains. */
typedef struct {
    const hf_comparison *comparison;
    const hf_rule *rule; /* NULL for the total */
    hf_limit_type type;
    uint32_t item; /* HF_NONE if the rule matches nothing */
    int64_t actual;
    int64_t allowed, noise;
    hf_blame blame;
} hf_result;

typedef struct {
    HF_ARRAY(hf_result) results; /* failures first */
    size_t failure_count;
    hf_names unmatched; /* a phrase for each rule that checked nothing, and so makes this void */
} hf_verdict;

static inline int64_t hf_result_limit(const hf_result *result)
{
    return result->allowed + result->noise;
}

static inline bool hf_result_passed(const hf_result *result)
{
    return result->actual <= hf_result_limit(result);
}

/* Whether any of the limits needs a baseline. */
bool hf_limits_growth(const hf_budgets *budgets);

/*
 * Each item that fails a limit gets a result; if none does, the one that is nearest to it. The
 * caller clears the verdict, which refers to the budgets.
 */
hf_verdict hf_judge(const hf_comparison *comparison, const hf_budgets *budgets);
void hf_verdict_clear(hf_verdict *verdict);

#endif
