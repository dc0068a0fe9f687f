/* Follows a path as `why` prints it, such as "app.js > bus._events.update[] > onUpdate() > res". */
#ifndef HF_HEAPSNAP_SELECT_WALK_H
#define HF_HEAPSNAP_SELECT_WALK_H

#include "heapsnap/heap.h"

/*
 * The objects at the path's end, by the owners' paths if any reads so, or else by any references.
 * It starts at a file or a root, or else at `first`: the objects of its first `first_length` bytes.
 * The caller frees the items.
 */
hf_indexes hf_walk_path(const hf_heap *heap, hf_text path, const hf_indexes *first,
                        size_t first_length);

#endif
