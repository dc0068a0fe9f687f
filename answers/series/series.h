/* Reads a user's snapshots for a verdict, and puts that into words. */
#ifndef HF_ANSWERS_SERIES_SERIES_H
#define HF_ANSWERS_SERIES_SERIES_H

#include "answers/load/input.h"
#include "base/document.h"
#include "heapsnap/series/judgement.h"

/* The operands, with each folder replaced by its snapshots or profiles in natural name order. */
hf_status hf_series_paths(hf_names *out, const hf_request *request, hf_error *err);

/*
 * Judges the files, and warns of those that it leaves out. It succeeds without a series if they are
 * profiles, or all one snapshot. `needs` is what else to compute of the newest heap. The caller
 * clears *out.
 */
hf_status hf_series_read(hf_judgement *out, const hf_request *request, const hf_names *paths,
                         unsigned needs, hf_error *err);

/* Says that a damaged file counts for nothing. */
void hf_warn_left_out(const hf_request *request, const hf_error *damage);

/* Refuses a clean verdict that would rest on too few of the files. */
hf_status hf_check_evidence(size_t shortest_series, size_t good_count, size_t damaged_count,
                            hf_error *err);

/* Adds the verdict, and the findings of the first `series_count` series, for people and machines.
 */
void hf_series_answer(hf_document *out, const hf_request *request, const hf_judgement *judgement,
                      size_t series_count, size_t limit);

#endif
