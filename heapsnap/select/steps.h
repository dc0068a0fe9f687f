/* Matches a frame with a pattern such as "app.js > cache*", whose steps need not be adjacent. */
#ifndef HF_HEAPSNAP_SELECT_STEPS_H
#define HF_HEAPSNAP_SELECT_STEPS_H

#include "alloc/profile.h"

/* Between a label and its number among the siblings that share it. */
#define HF_NAMESAKE_MARK " #"

/* Whether the pattern, in which "*" stands for any text, matches all of `text`. */
bool hf_glob_matches(hf_text pattern, hf_text text);

/* Whether one step is the frame's label, its slot, its class, or the end of a file's path. */
bool hf_step_matches(hf_frame frame, hf_text step);

/*
 * Whether the last step matches the frame and the others any of its ancestors, in order; or else
 * the pattern matches its expression, such as "bus._events.update".
 */
bool hf_frame_matches(const hf_profile *tree, uint32_t node, hf_text pattern);

#endif
