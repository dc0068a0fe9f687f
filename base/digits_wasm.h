/* The steps of digits_simd.c that take WebAssembly's 128-bit instructions. */
#ifndef HF_BASE_DIGITS_WASM_H
#define HF_BASE_DIGITS_WASM_H

#include <stdbool.h>
#include <stdint.h>
#include <wasm_simd128.h>

#define SIMD

static inline bool has_simd(void)
{
    return true; /* or the module would not have loaded */
}

static inline uint64_t lowest_bit(uint64_t mask)
{
    return mask ? (uint64_t)__builtin_ctzll(mask) : 64;
}

static inline uint64_t mask_by(v128_t (*test)(v128_t, v128_t), const char *block, v128_t operand)
{
    uint64_t mask = 0;
    for (int at = 0; at < 64; at += 16)
        mask |= (uint64_t)wasm_i8x16_bitmask(test(wasm_v128_load(block + at), operand)) << at;
    return mask;
}

static inline uint64_t mask_of(const char *block, char c)
{
    return mask_by(wasm_i8x16_eq, block, wasm_i8x16_splat(c));
}

static inline v128_t digits_in(v128_t bytes, v128_t shift)
{
    return wasm_i8x16_gt(wasm_i8x16_add(bytes, shift), wasm_i8x16_splat(INT8_MAX - 10));
}

static inline uint64_t mask_of_digits(const char *block)
{
    return mask_by(digits_in, block, wasm_i8x16_splat(INT8_MAX - '9'));
}

/* Each whitespace character is the only one with its low four bits, so one lookup finds all. */
static inline v128_t spaces_in(v128_t bytes, v128_t table)
{
    v128_t low_bits = wasm_v128_and(bytes, wasm_i8x16_splat(15));
    return wasm_i8x16_eq(wasm_i8x16_swizzle(table, low_bits), bytes);
}

static inline uint64_t mask_of_spaces(const char *block)
{
    return mask_by(spaces_in, block,
                   wasm_i8x16_const(' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, 0, '\r', 0, 0));
}

/* Two lanes, each as two numbers of four digits. */
static inline v128_t fours_of(const uint64_t *lanes)
{
    v128_t bytes = wasm_v128_load(lanes);
    v128_t other = wasm_i8x16_lt(bytes, wasm_i8x16_splat('0'));
    for (unsigned bits = 8; bits <= 32; bits *= 2)
        other = wasm_v128_or(other, wasm_u64x2_shr(other, bits));
    v128_t ones = wasm_v128_andnot(wasm_i8x16_sub(bytes, wasm_i8x16_splat('0')), other);
    v128_t twos = wasm_u16x8_shr(wasm_i16x8_mul(ones, wasm_i16x8_splat(10 << 8 | 1)), 8);
    return wasm_i32x4_dot_i16x8(twos, wasm_i32x4_splat(1 << 16 | 100));
}

static inline void convert_lanes(uint64_t *values, const uint64_t *end)
{
    for (; values < end; values += 4) {
        v128_t fours = wasm_i16x8_narrow_i32x4(fours_of(values), fours_of(values + 2));
        v128_t eights = wasm_i32x4_dot_i16x8(fours, wasm_i32x4_splat(1 << 16 | 10000));
        wasm_v128_store(values, wasm_u64x2_extend_low_u32x4(eights));
        wasm_v128_store(values + 2, wasm_u64x2_extend_high_u32x4(eights));
    }
}

#endif
