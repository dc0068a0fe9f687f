/* Turns the leaks of a history into findings, with the newest heap and the source as witnesses. */
#ifndef HF_HEAPSNAP_LEAKS_EXPLAIN_H
#define HF_HEAPSNAP_LEAKS_EXPLAIN_H

#include "heapsnap/heap.h"
#include "heapsnap/leaks/finding.h"
#include "heapsnap/leaks/leaks.h"

typedef struct {
    hf_ignore_list ignore; /* is asked about each finding's holder */
    bool shows_strings;
    hf_names *ignored_holders; /* is given those that it matched; may be NULL */
} hf_explain_options;

/*
 * Leaves in `growth` one leak for each finding, in the same order: consequences are folded into
 * their cause, and what is ignored is dropped. `newest` has its owners, and need not outlive the
 * result.
 */
hf_findings hf_explain_leaks(hf_growth *growth, const hf_history *history, const hf_heap *newest,
                             hf_explain_options options);

/*
 * A finding that has only the declaration of the holder with this id, if that is known. The heap
 * has its owners. The caller clears the result.
 */
hf_finding hf_explain_holder(const hf_heap *heap, uint64_t id);

#endif
