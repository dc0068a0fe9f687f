/* Turns a snapshot or a profile into a tally. The caller frees it. */
#ifndef HF_GATE_MEASURE_H
#define HF_GATE_MEASURE_H

#include "gate/tally.h"
#include "heapsnap/heap.h"

hf_tally *hf_measure_heap(hf_heap *heap);

/* The metric must count bytes, and have no negative weight. */
hf_tally *hf_measure_profile(const hf_profile *profile, uint32_t metric);

#endif
