/* Finds where a history keeps growing: one finding for each cause. */
#ifndef HF_HEAPSNAP_LEAKS_LEAKS_H
#define HF_HEAPSNAP_LEAKS_LEAKS_H

#include "heapsnap/blame/blame.h"
#include "heapsnap/compare/history.h"
#include "heapsnap/leaks/trend.h"
#include "heapsnap/select/ignore.h"

typedef struct {
    uint32_t pile;    /* the frame of what accumulates: a collection, a list's head, a string */
    uint32_t entries; /* the frame of the objects that pile up there, or HF_NONE */
    int64_t *bytes;   /* per snapshot */
    int64_t *entry_counts;
    hf_indexes others; /* the frames of further holders that are part of it, largest first */
} hf_leak;

void hf_leak_clear(hf_leak *leak);

typedef struct {
    int64_t floor_bytes;
    hf_ignore_list ignore;
    bool keeps_moves; /* though the heap as a whole did not grow */
} hf_leak_options;

typedef struct {
    HF_ARRAY(hf_leak) leaks; /* by bytes gained */
    /* With descendants, and without compiled code or what is ignored: [node * count + snapshot]. */
    int64_t *data_bytes;
    hf_ledger ledger;    /* of those */
    hf_bits *passing;    /* frames that are left out too: see hf_find_passing */
    int64_t *code_bytes; /* per snapshot */
    hf_indexes ignored;  /* the outermost frames that the options ignore */
} hf_growth;

hf_growth hf_find_leaks(const hf_history *history, hf_leak_options options);
void hf_growth_clear(hf_growth *growth);

/* The default floor for a heap of this size. */
int64_t hf_noise_floor(int64_t total_bytes);

#endif
