/* Carries frames, weights and notes from one profile into another. */
#ifndef HF_ALLOC_COPY_H
#define HF_ALLOC_COPY_H

#include "alloc/profile.h"

typedef struct {
    const hf_profile *from;
    hf_profile *to;
    uint32_t *frames; /* per frame of `from`: its index in `to`, or HF_NONE until it is needed */
} hf_copy;

/* A copy into a profile that exists. */
hf_copy hf_copy_into(hf_profile *to, const hf_profile *from);

/* A copy into a new profile that has the same metrics and caveat, and only a root. */
hf_copy hf_copy_begin(const hf_profile *from);

/* Returns `to`. */
hf_profile *hf_copy_end(hf_copy *copy);

/* The child of `parent` in `to` that has the frame of `node` in `from`. */
uint32_t hf_copy_child(hf_copy *copy, uint32_t parent, uint32_t node);

/* Copies every node, without weights, and ends the copy. The caller frees their new numbers. */
uint32_t *hf_copy_nodes(hf_copy *copy);

/* Adds the node's own weights to `target`. Both profiles must have the same metrics. */
void hf_copy_weights(hf_copy *copy, uint32_t destination, uint32_t node);

/* Adds the node's note, if both profiles have notes, to that of `target`. */
void hf_copy_note(hf_copy *copy, uint32_t destination, uint32_t node);

/* An equal profile, which the caller frees. */
hf_profile *hf_profile_copy(const hf_profile *profile);

#endif
