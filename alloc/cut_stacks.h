/* V8 keeps only the innermost frames of a deep stack, and does not say when it has cut one. */
#ifndef HF_ALLOC_CUT_STACKS_H
#define HF_ALLOC_CUT_STACKS_H

#include "alloc/profile.h"

/* Sets the caveat if the deepest stack ends just where V8 cuts them. */
void hf_note_cut_stacks(hf_profile *profile);

#endif
