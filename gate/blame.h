/* Finds the few holders that explain why an item is too large. */
#ifndef HF_GATE_BLAME_H
#define HF_GATE_BLAME_H

#include "gate/comparison.h"

typedef struct {
    uint32_t holder;
    int64_t bytes;
    uint32_t entries; /* the item whose objects pile up there, or HF_NONE */
    int64_t entry_count;
    uint32_t callback; /* a function of the app's that piles up with them, or HF_NONE */
} hf_culprit;

enum { HF_MOST_CULPRITS = 3 };

typedef struct {
    bool is_growth; /* the figures are gains since the baseline, and not sizes */
    size_t count;
    hf_culprit culprits[HF_MOST_CULPRITS]; /* largest first */
} hf_blame;

hf_blame hf_find_blame(const hf_comparison *comparison, uint32_t item, bool is_growth);

#endif
