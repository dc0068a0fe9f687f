/* What the commands say about stack profiles. Each adds to a document, which the caller writes. */
#ifndef HF_ANSWERS_PROFILES_ANSWERS_H
#define HF_ANSWERS_PROFILES_ANSWERS_H

#include "alloc/profile.h"
#include "answers/answers.h"
#include "base/document.h"

/* The metric that --metric names, or the profile's default. The error lists those that it has. */
hf_status hf_choose_metric(uint32_t *out, const hf_request *request, const hf_profile *profile,
                           hf_error *err);

/* The total, and the table of functions. */
hf_status hf_profile_summary(hf_document *out, const hf_request *request, const hf_profile *profile,
                             hf_error *err);

/* One screen: the total, the biggest sites with their callers, and the next command. */
hf_status hf_profile_overview(hf_document *out, const hf_request *request, const char *path,
                              const hf_profile *profile, hf_error *err);

/* Those sites, of a program that has just run, with their statements where the source tells them.
 */
void hf_add_allocating_sites(hf_document *out, const hf_profile *profile, size_t limit,
                             int64_t least_weight);

/* What changed, by site. */
hf_status hf_profile_diff(hf_document *out, const hf_request *request, const hf_profile *older,
                          const hf_profile *newer, hf_error *err);

/*
 * Growth by site over two or more files, oldest first, which it reads one at a time. Follows
 * --ignore and --noise-floor, and is a finding unless the verdict is clean.
 */
hf_status hf_profile_leaks(hf_answer *answer, const hf_request *request, char *const *paths,
                           size_t count, hf_error *err);

#endif
