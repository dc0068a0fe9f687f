/* Reads the polls that `diagnose` or `watch` kept, and puts their verdict into words. */
#ifndef HF_ANSWERS_SERIES_SAMPLED_H
#define HF_ANSWERS_SERIES_SAMPLED_H

#include "answers/request.h"
#include "base/document.h"
#include "heapsnap/survivors/survivors.h"

typedef struct {
    hf_sampled_heap survivors;
    const char *paths[HF_POLL_COUNT];
    hf_findings findings;
} hf_sampled_thread;

/* The gravest comes first. */
typedef HF_ARRAY(hf_sampled_thread) hf_sampled;

bool hf_is_poll_file(const char *path);

/* The caller clears the options' `ignore` in any case. */
hf_status hf_survivor_options_of(hf_survivor_options *out, const hf_request *request,
                                 hf_error *err);

/*
 * Judges each thread that has three polls. It fails if "No leak" would lack evidence. The caller
 * clears *out in any case, which refers to `paths`.
 */
hf_status hf_sampled_read(hf_sampled *out, const hf_request *request, const hf_names *paths,
                          double patience_seconds, hf_error *err);
void hf_sampled_clear(hf_sampled *sampled);

/* What survives in a thread, under its original names. The caller frees it. */
hf_profile *hf_sampled_profile(const hf_sampled_thread *thread, const hf_request *request);

/* Fails if the files are V8's profiles, and the sampler was started anew between two of them. */
hf_status hf_check_one_sampling_run(char *const *paths, size_t count, hf_error *err);

/* Adds the verdict and the findings, for people and machines. */
void hf_sampled_answer(hf_document *out, const hf_request *request, const hf_sampled *sampled,
                       size_t limit);

/* Nothing piles up, but too little was allocated to call that "No leak", or memory has just risen.
 */
static inline bool hf_lacks_verdict(const hf_sampled_heap *survivors)
{
    return survivors->verdict == HF_SERIES_CLEAN &&
           (hf_sampled_heap_is_idle(survivors) || !survivors->is_settled);
}

/* The verdict on one thread as a line, with its largest finding. The caller frees it. */
char *hf_sampled_line(const hf_sampled_thread *thread);

#endif
