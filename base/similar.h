/* Finds what a misspelt name was meant to be. */
#ifndef HF_BASE_SIMILAR_H
#define HF_BASE_SIMILAR_H

#include "base/text.h"

#define HF_DISSIMILAR 1000U

/* The edits between two names, ignoring case; HF_DISSIMILAR if too many for a slip. */
unsigned hf_edit_distance(hf_text typed, hf_text known);

static inline bool hf_is_similar(hf_text typed, hf_text known)
{
    return hf_edit_distance(typed, known) != HF_DISSIMILAR;
}

#endif
