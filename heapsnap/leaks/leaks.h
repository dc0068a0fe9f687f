/* Finds the smallest parts of a history that keep growing: one for each cause. */
#ifndef HF_HEAPSNAP_LEAKS_LEAKS_H
#define HF_HEAPSNAP_LEAKS_LEAKS_H

#include "heapsnap/blame/blame.h"
#include "heapsnap/compare/history.h"
#include "heapsnap/verdict/policy.h"

/* Where growth is. Whether it is a leak is the classifier's to say. */
typedef struct {
    uint32_t pile;    /* the frame of what accumulates: a collection, a list's head, a string */
    uint32_t entries; /* the frame of the objects that pile up there, or HF_NONE */
    /* Per snapshot. The last is how many of the entries are still in the newest. */
    int64_t *bytes, *entry_counts, *lasting_counts;
    hf_indexes others; /* the frames of further holders that are part of it, largest first */
} hf_leak;

typedef HF_ARRAY(hf_leak) hf_leaks;

/* It has the counts of its entries, and no bytes yet. The caller clears it. */
hf_leak hf_leak_new(const hf_history *history, uint32_t pile, uint32_t entries);
void hf_leak_clear(hf_leak *leak);

typedef struct {
    hf_leaks leaks;      /* by bytes gained */
    hf_bits *in_entries; /* the frames of entries, and of their contents */
} hf_piles;

/*
 * Searches only `frames`, for growth above the policy's floor. The caller takes over the leaks,
 * and frees both members.
 */
hf_piles hf_find_piles(const hf_history *history, const hf_bits *frames, const hf_policy *policy);

#endif
