/* Reads one hold off the tree of paths to the generations. */
#ifndef HF_HEAPSNAP_GENERATIONS_BRANCHES_H
#define HF_HEAPSNAP_GENERATIONS_BRANCHES_H

#include "heapsnap/generations/holds.h"

/* For each generation that the paths lead to, the first step into it. The caller frees them. */
hf_indexes hf_find_entrances(const hf_reach *paths, const hf_family *family);

/* The hold that the most paths go through. Its `kept` is their number, and 0 if there is none. */
hf_hold hf_busiest_hold(const hf_reach *paths, const hf_family *family, const hf_indexes *entrances,
                        hf_ages ages);

/* Adds the edges that the hold is an example of. */
void hf_list_hold_edges(hf_indexes *out, const hf_program *program, hf_hold hold);

#endif
