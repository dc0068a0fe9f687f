/* Finds the objects that a user means by a name. Whatever a command prints is such a name. */
#ifndef HF_HEAPSNAP_SELECT_TARGET_H
#define HF_HEAPSNAP_SELECT_TARGET_H

#include "base/error.h"
#include "heapsnap/heap.h"

#define HF_TARGET_NEEDS (HF_NEED_OWNERS | HF_NEED_DOMINATORS | HF_NEED_CLASSES)

/*
 * `target` is "@id", a class, a variable, a property, a function, "Detached", or a path. On
 * success *out has at least one node, and the caller frees it. Failure suggests near names.
 */
hf_status hf_find_target(hf_indexes *out, hf_heap *heap, hf_text target, hf_error *err);

/*
 * The objects that `summary` counts in the classes of this name, or that `tree` calls by it. The
 * caller frees the items.
 */
hf_indexes hf_objects_of_class(hf_heap *heap, hf_text name);

#endif
