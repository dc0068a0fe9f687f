/* Says that a target names nothing, and which names are near it. */
#ifndef HF_HEAPSNAP_SELECT_NEAR_H
#define HF_HEAPSNAP_SELECT_NEAR_H

#include "alloc/profile.h"

typedef struct {
    uint32_t name, typed, score;
} hf_near_name;

typedef struct {
    hf_text target;
    HF_ARRAY(hf_text) typed; /* the target's names; those that exist are emptied */
    hf_strings names;
    HF_ARRAY(hf_near_name) candidates;
} hf_near_names;

hf_near_names hf_near_names_for(hf_text target);
void hf_consider_name(hf_near_names *near, hf_text name);
void hf_consider_frames(hf_near_names *near, const hf_profile *tree);

/* Clears `near`. `what` is what was looked for, and `advice` is given if no name is near. */
hf_status hf_fail_with_near_names(hf_near_names *near, const char *what, const char *advice,
                                  hf_error *err);

#endif
