/* Recognizes bytes that only changed their holder. */
#ifndef HF_GATE_MOVES_H
#define HF_GATE_MOVES_H

#include "gate/comparison.h"

/* Sets each item's `moved_bytes`. The total's stays 0, so no move can hide growth from it. */
void hf_find_moves(hf_comparison *comparison);

#endif
