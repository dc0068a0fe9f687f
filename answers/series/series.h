/* Reads a series of snapshots, one graph at a time, and finds what leaks. */
#ifndef HF_ANSWERS_SERIES_SERIES_H
#define HF_ANSWERS_SERIES_SERIES_H

#include "answers/load/input.h"
#include "base/document.h"
#include "heapsnap/leaks/explain.h"

/* The operands, with each folder replaced by its snapshots or profiles in natural name order. */
hf_status hf_series_paths(hf_names *out, const hf_request *request, hf_error *err);

typedef struct {
    size_t count;
    hf_profile **owners; /* each snapshot's tree; the last is the newest heap's own */
    hf_heap *newest;
    int64_t *total_bytes; /* per snapshot */
    bool same_process;
    int64_t floor_bytes;
    hf_history history;
    hf_growth growth;     /* the leaks, worst first */
    hf_findings findings; /* per leak */
    hf_table *dismissed;  /* the changes that are no leaks */
} hf_series;

/*
 * Reads two or more snapshots, oldest first. If the first file is a stack profile, this succeeds
 * with a `count` of 0. `needs` is what else to compute of the newest heap. The caller clears *out.
 */
hf_status hf_series_read(hf_series *out, const hf_request *request, const hf_names *paths,
                         unsigned needs, hf_error *err);
void hf_series_clear(hf_series *series);

/* Adds the verdict and the findings, for people and machines. Takes over `dismissed`. */
void hf_series_answer(hf_document *out, const hf_request *request, hf_series *series,
                      const char *newest_path, size_t limit);

#endif
