/* The steps of digits_simd.c that take AVX2's instructions. */
#ifndef HF_BASE_DIGITS_AVX2_H
#define HF_BASE_DIGITS_AVX2_H

#include <immintrin.h>
#include <stdbool.h>
#include <stdint.h>

#define SIMD __attribute__((target("avx2,bmi,popcnt")))

static inline bool has_simd(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}

SIMD static inline uint64_t lowest_bit(uint64_t mask)
{
    return _tzcnt_u64(mask);
}

SIMD static inline uint64_t to_mask(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

SIMD static inline __m256i load(const void *bytes)
{
    return _mm256_loadu_si256(bytes);
}

SIMD static inline uint64_t mask_of(const char *block, char c)
{
    __m256i wanted = _mm256_set1_epi8(c);
    return to_mask(_mm256_cmpeq_epi8(load(block), wanted),
                   _mm256_cmpeq_epi8(load(block + 32), wanted));
}

SIMD static inline __m256i digits_in(__m256i bytes)
{
    __m256i shifted = _mm256_add_epi8(bytes, _mm256_set1_epi8(INT8_MAX - '9'));
    return _mm256_cmpgt_epi8(shifted, _mm256_set1_epi8(INT8_MAX - 10));
}

/* Each whitespace character is the only one with its low four bits, so one lookup finds all. */
SIMD static inline __m256i spaces_in(__m256i bytes)
{
    __m256i table = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, 0, '\r', 0, 0));
    return _mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, bytes), bytes);
}

SIMD static inline uint64_t mask_of_digits(const char *block)
{
    return to_mask(digits_in(load(block)), digits_in(load(block + 32)));
}

SIMD static inline uint64_t mask_of_spaces(const char *block)
{
    return to_mask(spaces_in(load(block)), spaces_in(load(block + 32)));
}

SIMD static inline void convert_lanes(uint64_t *values, const uint64_t *end)
{
    for (; values < end; values += 4) {
        __m256i bytes = load(values);
        __m256i other = _mm256_cmpgt_epi8(_mm256_set1_epi8('0'), bytes);
        other = _mm256_or_si256(other, _mm256_srli_epi64(other, 8));
        other = _mm256_or_si256(other, _mm256_srli_epi64(other, 16));
        other = _mm256_or_si256(other, _mm256_srli_epi64(other, 32));
        __m256i ones = _mm256_andnot_si256(other, _mm256_sub_epi8(bytes, _mm256_set1_epi8('0')));
        __m256i twos = _mm256_maddubs_epi16(ones, _mm256_set1_epi16(1 << 8 | 10));
        __m256i fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100));
        __m256i eights = _mm256_add_epi64(_mm256_mul_epu32(fours, _mm256_set1_epi64x(10000)),
                                          _mm256_srli_epi64(fours, 32));
        _mm256_storeu_si256((void *)values, eights);
    }
}

#endif
