/*
 * Splits a heap's change into shares, each with its evidence and the rule that decided it. No frame
 * is in two shares, so the shares and the unexplained rest add up to the whole heap.
 */
#ifndef HF_HEAPSNAP_LEAKS_GROWTH_H
#define HF_HEAPSNAP_LEAKS_GROWTH_H

#include "heapsnap/heap.h"
#include "heapsnap/leaks/leaks.h"
#include "heapsnap/select/ignore.h"
#include "heapsnap/verdict/classify.h"

typedef struct {
    /* Its bytes include the compiled code in its entries. A sum over the heap has no pile. */
    hf_leak holder;
    hf_evidence_row evidence;
    hf_decision decision;
    bool is_claimed; /* see hf_claim */
    char *name;      /* of its finding, once it has been explained; or NULL */
    int64_t *cells;  /* what the evidence points into */
} hf_share;

/* Frames that another analysis has found to be one holder's, wherever they are in the tree. */
typedef struct {
    const hf_bits *frames; /* whose own bytes it takes, compiled code too; NULL for no claim */
    uint32_t pile; /* or HF_NONE where nothing is to blame, as for finished realms that go */
    const int64_t *entry_counts; /* per snapshot */
} hf_claim;

typedef struct {
    hf_policy policy;
    hf_ignore_list ignore;
    int64_t calls;  /* of the work in each interval; 0 if that is unknown */
    double seconds; /* that the program ran in all the intervals; 0 if that is unknown */
    bool is_test;   /* the program is a test runner */
    hf_claim claim;
    const int64_t *total_bytes; /* of each snapshot */
    const hf_heap *newest;      /* with its owners */
} hf_growth_options;

typedef struct {
    size_t count; /* of snapshots */
    hf_policy policy;
    HF_ARRAY(hf_share) shares;
    uint32_t *share_of; /* per frame, or HF_NONE */
    /* Per snapshot: */
    int64_t *heap_bytes;        /* the program's data that lasts, without compiled code */
    int64_t *unexplained_bytes; /* what is in no finding and no dismissal */
    int64_t *unshared_bytes;    /* the part of that which is in no share */
    hf_decision unexplained;
    /* What explanations blame by: the data of possible findings, and what is around it. */
    hf_matrix *data_bytes;
    hf_size_tree sizes;
} hf_growth;

/* Where a few entries stay among many, this first takes the many out of the history. */
hf_growth hf_split_growth(hf_history *history, const hf_growth_options *options);
void hf_growth_clear(hf_growth *growth);

/* Gives each share its decision. Call it again after adding to a share's evidence. */
void hf_decide_growth(hf_growth *growth);

static inline int64_t hf_share_gain(const hf_share *share)
{
    return hf_gain(share->holder.bytes, share->evidence.count);
}

/* The shares, largest first, that grow with no holder to blame. The caller frees the result. */
hf_indexes hf_find_unexplained_shares(const hf_growth *growth);

#endif
