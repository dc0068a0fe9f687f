/* A set of indexes, one bit each. Its owner frees it with hf_free. */
#ifndef HF_BASE_BITS_H
#define HF_BASE_BITS_H

#include "base/memory.h"

typedef uint64_t hf_bits;

static inline hf_bits *hf_bits_new(size_t count)
{
    return HF_NEW_ZEROED(hf_bits, count / 64 + 1);
}

static inline bool hf_bits_has(const hf_bits *bits, size_t index)
{
    return bits[index / 64] >> (index % 64) & 1;
}

static inline void hf_bits_add(hf_bits *bits, size_t index)
{
    bits[index / 64] |= (hf_bits)1 << (index % 64);
}

static inline void hf_bits_remove(hf_bits *bits, size_t index)
{
    bits[index / 64] &= ~((hf_bits)1 << (index % 64));
}

/* Adds the index, and says whether it is new. */
static inline bool hf_bits_claim(hf_bits *bits, size_t index)
{
    if (hf_bits_has(bits, index))
        return false;
    hf_bits_add(bits, index);
    return true;
}

/* The first member at or after `index`, in a set made for `count`; or `count` if there is none. */
static inline size_t hf_bits_next(const hf_bits *bits, size_t index, size_t count)
{
    for (; index < count; index = (index | 63) + 1) {
        hf_bits rest = bits[index / 64] >> (index % 64);
        if (rest)
            return index + (size_t)__builtin_ctzll(rest);
    }
    return count;
}

#endif
