/*
 * The SIMD scanner. Bit masks of 64 bytes at a time check the syntax and find where numbers end,
 * after Langdale and Lemire, "Parsing Gigabytes of JSON per Second" (2019). The eight bytes before
 * each end are then converted, four numbers at once.
 */
#include "base/digits.h"

/*
 * Each gives the masks of a block; lowest_bit(), which is 64 for an empty mask; and
 * convert_lanes(), which turns the last run of digits in each eight bytes into its value.
 */
#if defined(__x86_64__)
#include "base/digits_avx2.h"
#elif defined(__wasm__)
#include "base/digits_wasm.h"
#endif

#ifdef SIMD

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

SIMD static size_t count_commas(hf_text text)
{
    size_t count = 0;
    for (; text.length >= BLOCK; text = hf_text_drop(text, BLOCK))
        count += (size_t)__builtin_popcountll(mask_of(text.data, ','));
    return count + hf_portable_scanner.count_commas(text);
}

/* Checks a block's syntax and returns its digits. */
SIMD static inline uint64_t check_block(context *before, const char *block)
{
    uint64_t digits = mask_of_digits(block);
    uint64_t spaces = mask_of_spaces(block);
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
SIMD static inline uint64_t after_long_runs(uint64_t digits, uint64_t earlier_digits)
{
    unsigned __int128 all = (unsigned __int128)digits << 64 | earlier_digits;
    unsigned __int128 run = all & all << 1;
    run &= run << 2;
    run &= run << 4;
    return (uint64_t)((run & all << LANE_DIGITS) >> 63);
}

/* Writes eight at a time, past the last end, because a branch for each would be mispredicted. */
SIMD static inline void copy_last_bytes(uint64_t *values, const char *block, uint64_t ends)
{
    do {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, ends &= ends - 1)
            memcpy(values++, block + lowest_bit(ends) - LANE_DIGITS, LANE_DIGITS);
    } while (ends);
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
SIMD static uint64_t *convert_slice(uint64_t *values, hf_text slice, context *shared)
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
            long_numbers[long_count++] = (long_number){
                next + __builtin_popcountll(ends & ~rest & (rest - 1)), block + lowest_bit(rest)};
        next += __builtin_popcountll(ends);
        before.digits = digits;
    }
    convert_lanes(values, next);
    for (size_t i = 0; i < long_count; i++)
        before.faults |= !complete(long_numbers[i]);
    *shared = before;
    return next;
}

SIMD static size_t convert(uint64_t *values, hf_text list)
{
    context before = {.expecting = 1};
    uint64_t *next = values;
    for (hf_text rest = list; rest.length && !before.faults; rest = hf_text_drop(rest, SLICE))
        next = convert_slice(next, hf_text_take(rest, SLICE), &before);
    return before.faults ? hf_portable_scanner.convert(values, list) : HF_NOT_FOUND;
}

const hf_digit_scanner *hf_fastest_scanner(void)
{
    static const hf_digit_scanner simd_scanner = {count_commas, convert};
    return has_simd() ? &simd_scanner : &hf_portable_scanner;
}

#else

const hf_digit_scanner *hf_fastest_scanner(void)
{
    return &hf_portable_scanner;
}

#endif
