/*
 * Finished test files, vm contexts, restarted servers and old compilations. Each is a web of
 * thousands of objects, which shows in an owner tree as growth in many places, none of them the
 * cause. This finds the generations, the frames that they fill, and the references that keep them.
 */
#ifndef HF_HEAPSNAP_GENERATIONS_GENERATIONS_H
#define HF_HEAPSNAP_GENERATIONS_GENERATIONS_H

#include "heapsnap/generations/holds.h"

/* What is kept of the vm contexts in one snapshot. */
typedef struct {
    uint32_t count, frame_count;
    hf_bits *frames; /* of its owner tree, that mostly they keep; NULL if there are none */
} hf_realm_census;

/* The heap has its owners. The caller frees `frames`. */
hf_realm_census hf_take_realm_census(const hf_heap *heap);

/* Zeroed, the program has no generations. */
typedef struct {
    hf_family family;   /* in the newest snapshot */
    hf_holds holds;     /* empty if they come and go, or if no reference keeps several */
    int64_t *counts;    /* per snapshot */
    hf_bits *frames;    /* of the history, whose own bytes are theirs */
    uint32_t holder;    /* the frame of the first hold, or HF_NONE */
    hf_indexes classes; /* frames of the history that tell what a generation without a realm is */
} hf_generations;

/* There is a census for each snapshot, and `newest` has its owners. */
hf_generations hf_find_generations(const hf_history *history, const hf_heap *newest,
                                   const hf_realm_census *censuses, hf_ages ages);
void hf_generations_clear(hf_generations *generations);

#endif
