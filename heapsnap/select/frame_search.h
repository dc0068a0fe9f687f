/* Finds the frames of an owner tree that a path or an expression names. */
#ifndef HF_HEAPSNAP_SELECT_FRAME_SEARCH_H
#define HF_HEAPSNAP_SELECT_FRAME_SEARCH_H

#include "alloc/profile.h"
#include "base/bits.h"

/* The frames whose path ends in exactly these labels, joined by " > ". The caller frees the set. */
hf_bits *hf_frames_at_path(const hf_profile *tree, hf_text path);

/*
 * The frames whose path has the expression's names in order, such as "bus._events.update[]" or
 * "Timeout > sendHeartbeat", and ends with its last. The caller frees the set.
 */
hf_bits *hf_frames_like(const hf_profile *tree, hf_text expression);

/* The next name, where "[]" and "[17]" are both "[]", and counts are no names; or empty text. */
hf_text hf_next_name(hf_text *rest);

/* The expression's last name, or all of it if it has none. */
hf_text hf_last_name(hf_text expression);

#endif
