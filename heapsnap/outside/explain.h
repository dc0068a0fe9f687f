/* Makes a finding of the largest kind of memory outside the heap, with the line that allocates. */
#ifndef HF_HEAPSNAP_OUTSIDE_EXPLAIN_H
#define HF_HEAPSNAP_OUTSIDE_EXPLAIN_H

#include "heapsnap/outside/kinds.h"

/* Zeroed, nothing was examined. */
typedef struct {
    hf_outside_log log;
    hf_outside_shares shares;
    hf_place app_code; /* that leads to the first share */
} hf_outside;

/*
 * Reads the log whose path starts with `stem`, if there is one. A failure is a warning, and gives
 * false. The heaps gained `heap_bytes` in the log's window, or in `seconds` if it has none.
 */
bool hf_outside_load(hf_outside *out, hf_text stem, int64_t heap_bytes, double seconds,
                     hf_warnings *warnings);

static inline bool hf_outside_grows(const hf_outside *outside)
{
    return outside->shares.count && outside->shares.items[0].grows;
}

/* Gives the finding the cause and the sizes of the first share, which grows. */
void hf_explain_outside(hf_finding *finding, const hf_outside *outside);

/* Sets `app_code` from the samples. The finding, which may be NULL, gets their heaviest stack. */
void hf_place_outside(hf_outside *outside, hf_finding *finding, const hf_files *files);

void hf_outside_clear(hf_outside *outside);

#endif
