/* The colours of frames, and what a legend calls them. All are light enough for dark text. */
#ifndef HF_RENDER_PALETTE_H
#define HF_RENDER_PALETTE_H

#include "alloc/profile.h"

typedef struct {
    const char *name, *colour;
} hf_swatch;

extern const hf_swatch hf_kind_swatches[HF_KIND_COUNT];

/* From gone to new. Blue and orange stay apart in each common kind of colour blindness. */
enum { HF_CHANGE_COUNT = 7 };
extern const hf_swatch hf_change_swatches[HF_CHANGE_COUNT];

/* A change that reaches one of these shares of the larger size is a swatch further from the middle.
 */
extern const double hf_change_shares[HF_CHANGE_COUNT / 2];

/* An index into hf_change_swatches. */
unsigned hf_change_of(int64_t before, int64_t after);

#endif
