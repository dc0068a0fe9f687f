/*
 * Collections of numbers. A snapshot shows neither the numbers nor how much of a table they fill,
 * but a live program can be asked for its lengths.
 */
#ifndef HF_HEAPSNAP_COMPARE_LENGTHS_H
#define HF_HEAPSNAP_COMPARE_LENGTHS_H

#include "heapsnap/compare/history.h"

typedef struct {
    uint32_t frame; /* of the owner tree */
    int64_t length;
    int64_t spare_bytes; /* of its table */
} hf_length;

typedef HF_ARRAY(hf_length) hf_lengths;

/* Those that the graph has a length for. The heap has its owners. The caller frees `items`. */
hf_lengths hf_find_lengths(const hf_heap *heap);

/*
 * Takes one list for each snapshot. A frame that has lengths in all of them gets those as its
 * `lengths`, and counts only the room that they fill.
 */
void hf_history_add_lengths(hf_history *history, const hf_lengths *lengths);

#endif
