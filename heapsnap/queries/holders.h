/* The variables that hold the most, picked from an owner tree. */
#ifndef HF_HEAPSNAP_QUERIES_HOLDERS_H
#define HF_HEAPSNAP_QUERIES_HOLDERS_H

#include "alloc/profile.h"
#include "base/table.h"

#define HF_PATH_SEPARATOR " > "

/*
 * At most `limit` frames that do not contain each other, largest first, without the engine's:
 * path, bytes, retained_bytes, count, contents.
 */
hf_table *hf_holder_table(const hf_profile *owners, size_t limit);

typedef struct {
    uint32_t frame; /* the widest under the holder; HF_NONE unless the holder retains little */
    int64_t bytes;  /* the holder's width */
} hf_shared_contents;

hf_shared_contents hf_find_shared_contents(const hf_profile *owners, uint32_t holder);

/* A frame's path from its file, such as "server.js > cache: Map". `why` accepts it as a target. */
void hf_write_holder_path(hf_sink *out, const hf_profile *owners, uint32_t node);

/* A label taken apart: ".cache: Map" has the slot ".cache", the name "cache" and the kind "Map". */
typedef struct {
    hf_text slot; /* empty if there is none */
    hf_text name; /* of a variable or a property; else empty */
    hf_text kind;
} hf_label_parts;

hf_label_parts hf_parse_label(hf_frame frame);

/* The label's kind as the source spells it: a function's without its parentheses. */
hf_text hf_bare_kind(hf_frame frame);

#endif
