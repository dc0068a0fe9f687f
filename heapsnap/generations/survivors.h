/*
 * What the garbage collector would keep if some references were gone. The search for owners starts
 * at anchors and takes a WeakMap's word for its values; this one starts at the true roots, and
 * keeps a value only while both its key and its table live.
 */
#ifndef HF_HEAPSNAP_GENERATIONS_SURVIVORS_H
#define HF_HEAPSNAP_GENERATIONS_SURVIVORS_H

#include "heapsnap/generations/family.h"

/* Zeroed, nothing is cut. */
typedef struct {
    const hf_bits *edges;
    bool between_generations; /* every way from one to another */
    bool into_generations;    /* every way into any */
} hf_cut;

typedef struct {
    /* Only to the survivors. A path passes through a generation only where it has to. */
    hf_reach paths;
    hf_bits *nodes;
} hf_survivors;

hf_survivors hf_find_survivors(const hf_program *program, const hf_family *family, hf_cut cut);
void hf_survivors_clear(hf_survivors *survivors);

#endif
