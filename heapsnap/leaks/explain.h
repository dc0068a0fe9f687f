/* Turns the leaks of a history into findings, with the newest heap and the source as witnesses. */
#ifndef HF_HEAPSNAP_LEAKS_EXPLAIN_H
#define HF_HEAPSNAP_LEAKS_EXPLAIN_H

#include "heapsnap/generations/generations.h"
#include "heapsnap/leaks/finding.h"
#include "heapsnap/leaks/growth.h"
#include "heapsnap/queries/suspects.h"

/*
 * One finding for each of these shares, in the same order. It changes no decision. `newest` has its
 * owners, and need not outlive the result. The claimed share, if there is one, is `generations`.
 */
hf_findings hf_explain_shares(const hf_growth *growth, const hf_indexes *shares,
                              const hf_history *history, const hf_heap *newest,
                              const hf_generations *generations, bool shows_strings);

/* One finding for each suspect of a single heap, as if all of it had grown from an empty one. */
hf_findings hf_explain_suspects(const hf_suspects *suspects, const hf_heap *heap,
                                bool shows_strings);

/*
 * A finding that has only the declaration of the holder with this id, if that is known. The heap
 * has its owners. The caller clears the result.
 */
hf_finding hf_explain_holder(const hf_heap *heap, uint64_t id);

#endif
