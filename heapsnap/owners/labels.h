/* Takes an owner tree's labels apart, and spells its frames as paths and expressions. */
#ifndef HF_HEAPSNAP_OWNERS_LABELS_H
#define HF_HEAPSNAP_OWNERS_LABELS_H

#include "alloc/profile.h"

#define HF_PATH_SEPARATOR " > "

/* A label taken apart: ".cache: Map" has the slot ".cache", the name "cache" and the kind "Map". */
typedef struct {
    hf_text slot; /* empty if there is none */
    hf_text name; /* of a variable or a property; else empty */
    hf_text kind;
} hf_label_parts;

hf_label_parts hf_parse_label(hf_frame frame);

/* Whether the slot is a variable, and no property or entry. */
bool hf_is_variable(hf_label_parts parts);

/* The label's kind as the source spells it: a function's without its parentheses. */
hf_text hf_bare_kind(hf_frame frame);

/* The frame and those above it, but for the root and (app). The caller frees the items. */
hf_indexes hf_holder_path(const hf_profile *tree, uint32_t node);

/* A frame's path from its file, such as "server.js > cache: Map". `why` accepts it as a target. */
void hf_write_holder_path(hf_sink *out, const hf_profile *owners, uint32_t node);

/* Writes a frame of an owner tree or a history as an expression, from the nearest variable. */
void hf_write_holder_name(hf_sink *out, const hf_profile *tree, uint32_t node);

#endif
