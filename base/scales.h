/* How an amount is scaled for people to read, for a writer that must pass the rule on. */
#ifndef HF_BASE_SCALES_H
#define HF_BASE_SCALES_H

#include "base/units.h"

/* An amount is written by the first scale in which it is under the limit, or else by the last. */
typedef struct {
    const char *name;
    double size;
    int decimals;
    double limit;
} hf_scale;

typedef struct {
    const hf_scale *scales; /* smallest first; there are none if the unit is only counted */
    size_t count;
    double size;      /* of the unit itself, measured as the scales are */
    const char *noun; /* follows a count; empty if nothing does. It may point into the unit. */
} hf_scaling;

hf_scaling hf_scaling_of(const hf_unit *unit);

#endif
