/* The part of a heap that a request is about. */
#ifndef HF_ANSWERS_INSPECT_SELECTION_H
#define HF_ANSWERS_INSPECT_SELECTION_H

#include "answers/request.h"
#include "heapsnap/heap.h"

/* The heap's owners, or its dominators if the request says so, with retained sizes. */
const hf_owners *hf_chosen_owners(const hf_request *request, hf_heap *heap);

/*
 * The frames that a target names, or else those that its objects are in. None is inside another.
 * The caller frees the items.
 */
hf_status hf_find_holders(hf_indexes *out, const hf_request *request, hf_heap *heap,
                          const char *target, hf_error *err);

/*
 * The objects that the request's target names and that are under its `under`. The caller frees
 * *out, which is NULL if the request has neither.
 */
hf_status hf_select_objects(hf_bits **out, const hf_request *request, hf_heap *heap, hf_error *err);

#endif
