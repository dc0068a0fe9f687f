/* Gives a profile's frames their original names and places. */
#ifndef HF_SOURCEMAP_FRAMES_H
#define HF_SOURCEMAP_FRAMES_H

#include "alloc/profile.h"
#include "sourcemap/finder.h"

/* Replaces *profile if any of its scripts has a map. A frame needs a line and a column for that. */
void hf_remap_profile(hf_profile **profile, hf_map_finder *finder);

#endif
