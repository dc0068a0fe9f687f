/* Makes owner trees agree on their frames, before they are compared. */
#ifndef HF_HEAPSNAP_COMPARE_ALIGN_H
#define HF_HEAPSNAP_COMPARE_ALIGN_H

#include "alloc/profile.h"

/*
 * Replaces each tree, oldest first, by one in which the same holder has the same frames: an object
 * is a dictionary in all or none, and names and lines are the newest tree's.
 */
void hf_owners_align(hf_profile **trees, size_t count);

#endif
