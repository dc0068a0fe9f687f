/* Gives a profile's frames their original names and places. */
#ifndef HF_ALLOC_SOURCEMAP_FRAMES_H
#define HF_ALLOC_SOURCEMAP_FRAMES_H

#include "alloc/profile.h"
#include "alloc/sourcemap/finder.h"

/* Replaces *profile if any of its scripts has a map. A frame needs a line and a column for that. */
void hf_remap_profile(hf_profile **profile, hf_map_finder *finder);

#endif
