/* Finds the few holders that explain why an item is too large. */
#ifndef HF_GATE_BLAME_H
#define HF_GATE_BLAME_H

#include "gate/comparison.h"
#include "heapsnap/blame/blame.h"

typedef struct {
    hf_culprit culprit;
    int64_t bytes;
    int64_t entry_count;
} hf_charge;

enum { HF_MOST_CHARGES = 3 };

typedef struct {
    bool is_growth; /* the figures are gains since the baseline, and not sizes */
    size_t count;
    hf_charge charges[HF_MOST_CHARGES]; /* largest first */
} hf_blame;

/* A comparison in the form that the rule of blame reads, for one or for many failures. */
typedef struct hf_accounts hf_accounts;

hf_accounts *hf_accounts_new(const hf_comparison *comparison, bool is_growth);
void hf_accounts_free(hf_accounts *accounts);

hf_blame hf_find_blame(const hf_accounts *accounts, uint32_t item);

#endif
