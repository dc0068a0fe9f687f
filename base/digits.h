/* Converts long lists of JSON integers, which are nine tenths of a snapshot. */
#ifndef HF_BASE_DIGITS_H
#define HF_BASE_DIGITS_H

#include "base/text.h"

/* A list needs this many spaces on each side, and its values this much room to spare. */
enum { HF_DIGITS_PADDING = 64 };

typedef struct {
    size_t (*count_commas)(hf_text text);
    /*
     * Converts a list in which every integer is followed by a comma. Negative ones wrap around.
     * Returns HF_NOT_FOUND, or the position of the first byte that is not JSON for an integer.
     */
    size_t (*convert)(uint64_t *values, hf_text list);
} hf_digit_scanner;

extern const hf_digit_scanner hf_portable_scanner;

/* The SIMD scanner under WebAssembly or AVX2, else the portable one. */
const hf_digit_scanner *hf_fastest_scanner(void);

#endif
