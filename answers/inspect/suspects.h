/* Says where memory piles up in one snapshot. */
#ifndef HF_ANSWERS_INSPECT_SUSPECTS_H
#define HF_ANSWERS_INSPECT_SUSPECTS_H

#include "answers/request.h"
#include "base/document.h"
#include "heapsnap/heap.h"

/* Adds `suspects`, and for people a paragraph on each. The heap has its owners and dominators. */
void hf_add_suspects(hf_document *out, const hf_request *request, const hf_heap *heap,
                     const char *path);

#endif
