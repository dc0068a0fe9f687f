/*
 * The AVX2 scanner. Bit masks of 64 bytes at a time check the syntax and find where numbers end,
 * after Langdale and Lemire, "Parsing Gigabytes of JSON per Second" (2019). The eight bytes before
 * each end are then converted, four numbers at once.
 */
#include "base/digits.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,popcnt")))

enum { BLOCK = 64, SLICE = 4096, LANE_DIGITS = 8 };

/* What one block of the list must know of those before it. */
typedef struct {
    uint64_t digits;      /* the last block's */
    uint64_t first_zeros; /* the last block's zeros that start a number */
    uint64_t expecting;   /* 1 if a comma has been seen and its number has not */
    uint64_t faults;
} context;

typedef struct {
    uint64_t *value;
    const char *end;
} long_number;

AVX2 static inline uint64_t to_mask(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

AVX2 static inline __m256i load(const void *bytes)
{
    return _mm256_loadu_si256(bytes);
}

AVX2 static inline uint64_t mask_of(const char *block, char c)
{
    __m256i wanted = _mm256_set1_epi8(c);
    return to_mask(_mm256_cmpeq_epi8(load(block), wanted),
                   _mm256_cmpeq_epi8(load(block + 32), wanted));
}

AVX2 static inline __m256i digits_in(__m256i bytes)
{
    __m256i shifted = _mm256_add_epi8(bytes, _mm256_set1_epi8(INT8_MAX - '9'));
    return _mm256_cmpgt_epi8(shifted, _mm256_set1_epi8(INT8_MAX - 10));
}

/* Each whitespace character is the only one with its low four bits, so one lookup finds all. */
AVX2 static inline __m256i spaces_in(__m256i bytes)
{
    __m256i table = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, 0, '\r', 0, 0));
    return _mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, bytes), bytes);
}

AVX2 static size_t count_commas(hf_text text)
{
    size_t count = 0;
    for (; text.length >= BLOCK; text = hf_text_drop(text, BLOCK))
        count += (size_t)__builtin_popcountll(mask_of(text.data, ','));
    return count + hf_portable_scanner.count_commas(text);
}

/* Checks a block's syntax and returns its digits. */
AVX2 static inline uint64_t check_block(context *before, const char *block)
{
    uint64_t digits = to_mask(digits_in(load(block)), digits_in(load(block + 32)));
    uint64_t spaces = to_mask(spaces_in(load(block)), spaces_in(load(block + 32)));
    uint64_t commas = mask_of(block, ',');
    uint64_t starts = digits & ~(digits << 1 | before->digits >> 63);

    /* Adding carries each comma's mark over the spaces after it, to where a number must start. */
    uint64_t carried = 0;
    bool ran_over = __builtin_add_overflow(commas << 1 | before->expecting, spaces, &carried);
    before->expecting = commas >> 63 | ran_over;
    before->faults |= ((carried & ~spaces) ^ starts) | ~(digits | spaces | commas);

    uint64_t first_zeros = starts & mask_of(block, '0');
    before->faults |= digits & (first_zeros << 1 | before->first_zeros >> 63);
    before->first_zeros = first_zeros;
    return digits;
}

/* The positions that follow more than eight digits. */
AVX2 static inline uint64_t after_long_runs(uint64_t digits, uint64_t earlier_digits)
{
    unsigned __int128 all = (unsigned __int128)digits << 64 | earlier_digits;
    unsigned __int128 run = all & all << 1;
    run &= run << 2;
    run &= run << 4;
    return (uint64_t)((run & all << LANE_DIGITS) >> 63);
}

/* Writes eight at a time, past the last end, because a branch for each would be mispredicted. */
AVX2 static inline void copy_last_bytes(uint64_t *values, const char *block, uint64_t ends)
{
    do {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, ends = _blsr_u64(ends))
            memcpy(values++, block + _tzcnt_u64(ends) - LANE_DIGITS, LANE_DIGITS);
    } while (ends);
}

/* Turns each lane's last run of digits into its value. */
AVX2 static inline void convert_lanes(uint64_t *values, const uint64_t *end)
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

/* Adds the digits that did not fit a lane. False if the number might not fit 64 bits. */
static bool complete(long_number number)
{
    uint64_t scale = 100000000;
    for (const char *at = number.end - LANE_DIGITS - 1; hf_is_digit(*at); at--, scale *= 10) {
        if (number.end - at >= 20)
            return false;
        *number.value += scale * (uint64_t)(*at - '0');
    }
    return true;
}

/* A slice is small enough that its values are still in the first cache when they are converted. */
AVX2 static uint64_t *convert_slice(uint64_t *values, hf_text slice, context *shared)
{
    long_number long_numbers[SLICE / LANE_DIGITS];
    size_t long_count = 0;
    context before = *shared;
    uint64_t *next = values;
    for (const char *block = slice.data; block < slice.data + slice.length; block += BLOCK) {
        uint64_t digits = check_block(&before, block);
        if (before.faults) /* there could be more numbers than commas, and no room for them */
            break;
        uint64_t ends = ~digits & (digits << 1 | before.digits >> 63);
        copy_last_bytes(next, block, ends);
        for (uint64_t rest = ends & after_long_runs(digits, before.digits); rest; rest &= rest - 1)
            long_numbers[long_count++] =
                (long_number){next + __builtin_popcountll(ends & (_blsi_u64(rest) - 1)),
                              block + _tzcnt_u64(rest)};
        next += __builtin_popcountll(ends);
        before.digits = digits;
    }
    convert_lanes(values, next);
    for (size_t i = 0; i < long_count; i++)
        before.faults |= !complete(long_numbers[i]);
    *shared = before;
    return next;
}

AVX2 static size_t convert(uint64_t *values, hf_text list)
{
    context before = {.expecting = 1};
    uint64_t *next = values;
    for (hf_text rest = list; rest.length && !before.faults; rest = hf_text_drop(rest, SLICE))
        next = convert_slice(next, hf_text_take(rest, SLICE), &before);
    return before.faults ? hf_portable_scanner.convert(values, list) : HF_NOT_FOUND;
}

const hf_digit_scanner *hf_fastest_scanner(void)
{
    static const hf_digit_scanner avx2_scanner = {count_commas, convert};
    bool supported = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
    return supported ? &avx2_scanner : &hf_portable_scanner;
}

#else

const hf_digit_scanner *hf_fastest_scanner(void)
{
    return &hf_portable_scanner;
}

#endif
