/* Turns any input into the profile that a flamegraph draws. */
#ifndef HF_ANSWERS_LOAD_VIEW_H
#define HF_ANSWERS_LOAD_VIEW_H

#include "answers/load/input.h"

/* A snapshot's view, or a profile as it is. The caller frees *out, which is NULL on failure. */
hf_status hf_view_read(hf_profile **out, const hf_request *request, const char *path,
                       hf_error *err);

/* The view that the request names or implies. A profile's is HF_VIEW_ALLOCATIONS. */
hf_status hf_choose_view(hf_view_type *out, const hf_request *request, const hf_input *input,
                         hf_error *err);

/* A timeline's stacks, in the request's range of time. The caller frees *out. */
hf_status hf_view_allocations(hf_profile **out, const hf_request *request, const hf_heap *heap,
                              hf_error *err);

#endif
