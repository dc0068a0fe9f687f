/*
 * Finds the frames that a target names, in an owner tree, a history or a profile's stacks. A target
 * is what a user types to select something.
 */
#ifndef HF_HEAPSNAP_SELECT_FRAMES_H
#define HF_HEAPSNAP_SELECT_FRAMES_H

#include "alloc/profile.h"
#include "base/bits.h"
#include "base/pattern.h"

/*
 * Writes the target that selects this frame and no other: its path from the top, with a number
 * after any label that siblings share, as in "app.js > (scope) #2 > jobs: Array".
 */
void hf_write_target(hf_sink *out, const hf_profile *tree, uint32_t node);

/* The same, and fast enough for many frames, given what hf_namesake_numbers returns. */
void hf_write_numbered_target(hf_sink *out, const hf_profile *tree, uint32_t node,
                              const uint32_t *namesakes);

/* The frames with this whole path, or whose paths end in it. The caller frees the items. */
hf_indexes hf_frames_at_path(const hf_profile *tree, hf_text path);
hf_indexes hf_frames_at_path_end(const hf_profile *tree, hf_text path);

/*
 * The frames that the most exact reading of the target names: a path, its end, a budget's pattern,
 * or names that a path has in this order. None is inside another. The caller frees the items.
 */
hf_indexes hf_select_frames(const hf_profile *tree, hf_text target);

/* The same, but finding none is an error that suggests near names. */
hf_status hf_find_frames(hf_indexes *out, const hf_profile *tree, hf_text target, hf_error *err);

/* The next name, where "[]" and "[17]" are both "[]", and counts are no names; or empty text. */
hf_text hf_next_name(hf_text *rest);

#endif
