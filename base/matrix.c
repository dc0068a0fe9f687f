#include "base/matrix.h"

static size_t row_bytes(const hf_matrix *matrix)
{
    return matrix->width * sizeof *matrix->scratch;
}

static uint32_t intern_scratch(hf_matrix *matrix)
{
    return hf_strings_intern(&matrix->distinct,
                             (hf_text){(const char *)matrix->scratch, row_bytes(matrix)});
}

hf_matrix *hf_matrix_new(uint32_t height, size_t width)
{
    hf_matrix *matrix = HF_NEW(hf_matrix, 1);
    *matrix = (hf_matrix){.width = width,
                          .number_of = HF_NEW_ZEROED(uint32_t, height),
                          .scratch = HF_NEW_ZEROED(int64_t, width)};
    intern_scratch(matrix); /* the row of zeros gets the number 0 */
    return matrix;
}

void hf_matrix_free(hf_matrix *matrix)
{
    if (!matrix)
        return;
    hf_free(matrix->number_of);
    hf_strings_clear(&matrix->distinct);
    hf_free(matrix->scratch);
    hf_free(matrix);
}

void hf_matrix_set(hf_matrix *matrix, uint32_t row, const int64_t *values)
{
    memcpy(matrix->scratch, values, row_bytes(matrix));
    matrix->number_of[row] = intern_scratch(matrix);
}

static void add_multiple(hf_matrix *matrix, uint32_t row, const int64_t *values, int64_t factor)
{
    const int64_t *before = hf_matrix_row(matrix, row);
    bool changes = false;
    for (size_t i = 0; i < matrix->width; i++) {
        matrix->scratch[i] = before[i] + factor * values[i];
        changes |= values[i] != 0;
    }
    if (changes)
        matrix->number_of[row] = intern_scratch(matrix);
}

void hf_matrix_add(hf_matrix *matrix, uint32_t row, const int64_t *values)
{
    add_multiple(matrix, row, values, 1);
}

void hf_matrix_subtract(hf_matrix *matrix, uint32_t row, const int64_t *values)
{
    add_multiple(matrix, row, values, -1);
}

void hf_matrix_add_to_cell(hf_matrix *matrix, uint32_t row, size_t column, int64_t amount)
{
    memcpy(matrix->scratch, hf_matrix_row(matrix, row), row_bytes(matrix));
    matrix->scratch[column] += amount;
    matrix->number_of[row] = intern_scratch(matrix);
}

hf_matrix_builder hf_matrix_begin(uint32_t height, size_t width)
{
    return (hf_matrix_builder){
        .height = height, .width = width, .first_step = hf_new_indexes(height)};
}

void hf_matrix_add_step(hf_matrix_builder *builder, uint32_t row, size_t column, int64_t amount)
{
    if (!amount)
        return;
    uint32_t first = builder->first_step[row];
    for (uint32_t at = first; at != HF_NONE; at = builder->steps.items[at].next) {
        if (builder->steps.items[at].column == column) {
            builder->steps.items[at].amount += amount;
            return;
        }
    }
    builder->first_step[row] = (uint32_t)builder->steps.count;
    HF_PUSH(&builder->steps, (hf_matrix_step){amount, (uint32_t)column, first});
}

hf_matrix *hf_matrix_end(hf_matrix_builder *builder)
{
    hf_matrix *matrix = hf_matrix_new(builder->height, builder->width);
    const hf_matrix_step *steps = builder->steps.items;
    for (uint32_t row = 0; row < builder->height; row++) {
        memset(matrix->scratch, 0, row_bytes(matrix));
        for (uint32_t at = builder->first_step[row]; at != HF_NONE; at = steps[at].next)
            matrix->scratch[steps[at].column] = steps[at].amount;
        for (size_t i = 1; i < matrix->width; i++)
            matrix->scratch[i] += matrix->scratch[i - 1];
        matrix->number_of[row] = intern_scratch(matrix);
    }
    hf_free(builder->first_step);
    hf_free(builder->steps.items);
    *builder = (hf_matrix_builder){0};
    return matrix;
}
