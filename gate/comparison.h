/* A run beside its baseline, item by item, without what is ignored. */
#ifndef HF_GATE_COMPARISON_H
#define HF_GATE_COMPARISON_H

#include "alloc/tree.h"
#include "gate/budgets.h"
#include "gate/tally.h"

typedef enum {
    HF_COUNTED,
    HF_ON_REQUEST, /* the engine's: only a rule that spells out its name applies */
    HF_IGNORED,
} hf_inclusion;

typedef struct {
    hf_inclusion inclusion;
    bool is_listed; /* by the baseline */
    hf_band before;
    int64_t count_before;
    int64_t unlisted_bytes; /* if it is not listed, the most that it can have had */
    int64_t moved_bytes;    /* came from other holders; negative if they went to others */
    int64_t bytes;
} hf_change;

typedef struct {
    const hf_tally *tally;    /* the run's, with the items that only the baseline has */
    const hf_tally *baseline; /* may be NULL */
    hf_change *changes;       /* per item */
    hf_children children;
    int64_t engine_bytes, ignored_bytes; /* what the total leaves out */
} hf_comparison;

/* Both tallies must outlive the result, and be of one kind. `run` gains empty items. */
hf_comparison hf_compare(hf_tally *run, const hf_tally *baseline, const hf_budgets *budgets,
                         hf_warnings *warnings);
void hf_comparison_clear(hf_comparison *comparison);

/* The item's size in the baseline's largest run, had the moved bytes been where they are now. */
static inline int64_t hf_expected_bytes(hf_change change)
{
    return HF_MAX(change.before.high + change.moved_bytes, 0);
}

static inline int64_t hf_growth_of(hf_change change)
{
    return change.bytes - hf_expected_bytes(change);
}

/* How much an item may seem to have grown though the program is the same. */
int64_t hf_growth_noise(const hf_comparison *comparison, uint32_t item);

/* How far above its true size a profile's estimate may be; 0 for a snapshot. */
int64_t hf_size_noise(const hf_comparison *comparison, int64_t true_bytes);

/* Says that the rule matches nothing, and what it may have meant. The caller frees it. */
char *hf_describe_unmatched(const hf_tally *tally, const hf_rule *rule);

#endif
