/* Where memory piles up in one snapshot, which is often all that a crash leaves. */
#ifndef HF_HEAPSNAP_QUERIES_SUSPECTS_H
#define HF_HEAPSNAP_QUERIES_SUSPECTS_H

#include "base/table.h"
#include "heapsnap/heap.h"

/*
 * The collections, lists and single values that are each a large part of the heap, largest first:
 * path, target, bytes, count, contents, location, is_shared. Often there are none. The heap has its
 * owners and dominators.
 */
hf_table *hf_suspect_table(const hf_heap *heap);

/* Frames of the owner tree. A single value has HF_NONE for its entries. */
typedef struct {
    uint32_t pile, entries;
    uint32_t
        running_function; /* the node of the one whose local variable the pile is, or HF_NONE */
} hf_suspect;

typedef HF_ARRAY(hf_suspect) hf_suspects;

/*
 * The same for the parts that have at least 1 / `heavy_one_in` of the heap. *out gets the frames of
 * each row. The caller frees the items.
 */
hf_table *hf_suspect_table_with_rows(hf_suspects *out, const hf_heap *heap, int64_t heavy_one_in);

#endif
