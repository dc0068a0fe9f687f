/* Finds the same functions in profiles of two builds, whose lines and folders may have moved. */
#ifndef HF_ALLOC_FRAME_MATCH_H
#define HF_ALLOC_FRAME_MATCH_H

#include "alloc/profile.h"

/* For each frame of `from`, its own frame of `to`, or HF_NONE. The caller frees it. */
uint32_t *hf_match_frames(const hf_profile *from, const hf_profile *to);

#endif
