/* What `flame` and `report` share: adding inputs up, reshaping them, and naming the result. */
#ifndef HF_ANSWERS_PICTURES_DRAWING_H
#define HF_ANSWERS_PICTURES_DRAWING_H

#include "alloc/transform.h"
#include "answers/output.h"
#include "answers/request.h"

/*
 * Adds the files' views, one at a time, to *sum, which may start as NULL. The metric that --metric
 * names becomes its default. The caller frees *sum in any case.
 */
hf_status hf_add_views(hf_profile **sum, const hf_request *request, char *const *paths,
                       size_t count, hf_error *err);

/* After against before for a differential, unless --metric names one of them. */
hf_measure hf_chosen_measure(const hf_request *request, const hf_profile *profile);

/* The pruning, with --min-percent in place of its own limits on width if that is given. */
hf_pruning hf_chosen_pruning(const hf_request *request, hf_pruning otherwise);

/* Frees *profile, and puts the replacement there. */
void hf_profile_replace(hf_profile **profile, hf_profile *replacement);

/* --title, or the inputs' names without their folders. The caller frees it. */
char *hf_drawing_title(const hf_request *request);

/*
 * --output; or, in place of a terminal, a new file named after the first input; or NULL for
 * standard output. Without an `ending`, a terminal will do. The caller frees it.
 */
char *hf_drawing_path(const hf_request *request, const char *ending);

/* Writes to the path, and names the file if the user did not. */
hf_status hf_drawing_write(const hf_request *request, const char *path, hf_output_writer *write,
                           const void *content, hf_error *err);

#endif
