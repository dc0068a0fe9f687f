/* A column of 64-bit numbers that nearly always fit 32 bits, and so take four bytes each. */
#ifndef HF_BASE_WIDE_H
#define HF_BASE_WIDE_H

#include "base/map.h"

#define HF_WIDE_ESCAPE UINT32_MAX

typedef struct {
    uint32_t *narrow;
    hf_map wide; /* the values of the rows where `narrow` has the escape */
} hf_wide_column;

static inline uint64_t hf_wide_get(const hf_wide_column *column, uint32_t row)
{
    uint32_t value = column->narrow[row];
    return value != HF_WIDE_ESCAPE ? value : hf_map_get(&column->wide, row);
}

static inline void hf_wide_set(hf_wide_column *column, uint32_t row, uint64_t value)
{
    column->narrow[row] = (uint32_t)HF_MIN(value, HF_WIDE_ESCAPE);
    if (value >= HF_WIDE_ESCAPE)
        hf_map_put(&column->wide, row, value);
}

static inline void hf_wide_add(hf_wide_column *column, uint32_t row, uint64_t amount)
{
    hf_wide_set(column, row, hf_wide_get(column, row) + amount);
}

static inline void hf_wide_clear(hf_wide_column *column)
{
    hf_free(column->narrow);
    hf_map_clear(&column->wide);
    column->narrow = NULL;
}

#endif
