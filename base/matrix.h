/*
 * A matrix of numbers that stores equal rows once. A long series has a row for each frame and a
 * column for each snapshot, and most of its frames stay the same, or change in the same way.
 */
#ifndef HF_BASE_MATRIX_H
#define HF_BASE_MATRIX_H

#include "base/strings.h"

typedef struct {
    size_t width;
    /* Private. */
    uint32_t *number_of; /* per row: its index in `distinct` */
    hf_strings distinct;
    int64_t *scratch;
} hf_matrix;

/* All its values are zero. */
hf_matrix *hf_matrix_new(uint32_t height, size_t width);
void hf_matrix_free(hf_matrix *matrix);

/* The values are valid until any row of the matrix is changed. */
static inline const int64_t *hf_matrix_row(const hf_matrix *matrix, uint32_t row)
{
    const int64_t *cells = (const void *)matrix->distinct.bytes.items;
    return cells + matrix->number_of[row] * matrix->width;
}

/* Each takes `width` values, which may be a row of the same matrix. */
void hf_matrix_set(hf_matrix *matrix, uint32_t row, const int64_t *values);
void hf_matrix_add(hf_matrix *matrix, uint32_t row, const int64_t *values);
void hf_matrix_subtract(hf_matrix *matrix, uint32_t row, const int64_t *values);

/* The row's earlier values stay stored, so fill a whole matrix with an hf_matrix_builder. */
void hf_matrix_add_to_cell(hf_matrix *matrix, uint32_t row, size_t column, int64_t amount);

typedef struct {
    int64_t amount;
    uint32_t column;
    uint32_t next; /* the row's next step, or HF_NONE */
} hf_matrix_step;

/* Collects, in any order, the steps by which each row rises or falls from column to column. */
typedef struct {
    uint32_t height;
    size_t width;
    uint32_t *first_step; /* per row */
    HF_ARRAY(hf_matrix_step) steps;
} hf_matrix_builder;

hf_matrix_builder hf_matrix_begin(uint32_t height, size_t width);

/* Adds the amount to this column of the row, and to all later ones. */
void hf_matrix_add_step(hf_matrix_builder *builder, uint32_t row, size_t column, int64_t amount);

/* Frees the builder. */
hf_matrix *hf_matrix_end(hf_matrix_builder *builder);

#endif
