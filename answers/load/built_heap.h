/* A graph that was just written to a file, and is kept so that the file need not be read back. */
#ifndef HF_ANSWERS_LOAD_BUILT_HEAP_H
#define HF_ANSWERS_LOAD_BUILT_HEAP_H

#include "heapsnap/graph.h"

/* Zeroed, it holds none. Its owner frees `graph`. The file may be renamed. */
typedef struct hf_built_heap {
    hf_graph *graph;
    uint64_t device, inode;
} hf_built_heap;

/* Takes the graph of the open file, and keeps it if it is the largest so far. `built` may be NULL.
 */
void hf_built_heap_offer(hf_built_heap *built, hf_graph *graph, int descriptor);

/* Gives up the graph if it is that of this file, or else returns NULL. `built` may be NULL. */
hf_graph *hf_built_heap_take(hf_built_heap *built, const char *path);

#endif
