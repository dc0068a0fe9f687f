/* One reference of the program's is often two edges: the object's, and its backing store's. */
#ifndef HF_HEAPSNAP_RETAINERS_REFERENCES_H
#define HF_HEAPSNAP_RETAINERS_REFERENCES_H

#include "heapsnap/owners/program.h"

/* Collects references, so that each holder's stores are searched once. Zeroed, it is empty. */
typedef struct {
    hf_map pairs; /* holder and target */
    hf_indexes holders;
} hf_references;

void hf_references_add(hf_references *references, uint32_t holder, uint32_t referent);

/* Adds to `edges` the unnamed edges by which the holders reach their targets, and clears it. */
void hf_references_finish(hf_references *references, const hf_program *program, hf_bits *edges);

#endif
