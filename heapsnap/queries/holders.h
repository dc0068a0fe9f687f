/* The variables that hold the most, picked from an owner tree. */
#ifndef HF_HEAPSNAP_QUERIES_HOLDERS_H
#define HF_HEAPSNAP_QUERIES_HOLDERS_H

#include "alloc/profile.h"
#include "base/table.h"

/*
 * At most `limit` frames that do not contain each other, largest first, without the engine's:
 * path, bytes, retained_bytes, count, contents.
 */
hf_table *hf_holder_table(const hf_profile *owners, size_t limit);

/* The same, and the frame of each row. The caller frees the items. */
hf_table *hf_holder_table_with_rows(hf_indexes *rows, const hf_profile *owners, size_t limit);

typedef struct {
    uint32_t frame; /* the widest under the holder; HF_NONE unless the holder retains little */
    int64_t bytes;  /* the holder's width */
} hf_shared_contents;

hf_shared_contents hf_find_shared_contents(const hf_profile *owners, uint32_t holder);

#endif
