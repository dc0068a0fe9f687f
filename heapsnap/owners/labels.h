/* Spells an owner tree's frames as paths and expressions. */
#ifndef HF_HEAPSNAP_OWNERS_LABELS_H
#define HF_HEAPSNAP_OWNERS_LABELS_H

#include "alloc/profile.h"

#define HF_PATH_SEPARATOR " > "

/* The frame and those above it, but for the root and (app). The caller frees the items. */
hf_indexes hf_holder_path(const hf_profile *tree, uint32_t node);

/* A frame's path from its file, such as "server.js > cache: Map". `why` accepts it as a target. */
void hf_write_holder_path(hf_sink *out, const hf_profile *owners, uint32_t node);

/* Writes a frame of an owner tree or a history as an expression, from the nearest variable. */
void hf_write_holder_name(hf_sink *out, const hf_profile *tree, uint32_t node);

#endif
