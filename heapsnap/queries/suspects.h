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

#endif
