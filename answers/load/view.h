/* Turns any input into the profile that a flamegraph draws. */
#ifndef HF_ANSWERS_LOAD_VIEW_H
#define HF_ANSWERS_LOAD_VIEW_H

#include "answers/load/input.h"

/* A snapshot's view, or a profile as it is. The caller frees *out, which is NULL on failure. */
hf_status hf_view_read(hf_profile **out, const hf_request *request, const char *path,
                       hf_error *err);

#endif
