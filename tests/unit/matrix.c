/* A matrix that shares its equal rows, against a plain array. */
#include "base/matrix.h"
#include "tests/support/check.h"

enum { HEIGHT = 12, WIDTH = 3, CHANGES = 500 };

static void assert_same(const hf_matrix *matrix, int64_t plain[HEIGHT][WIDTH])
{
    for (uint32_t row = 0; row < HEIGHT; row++)
        assert_memory_equal(hf_matrix_row(matrix, row), plain[row], sizeof plain[row]);
}

static void a_change_to_one_row_leaves_its_equals_alone(void **state)
{
    uint64_t seed = 1;
    int64_t plain[HEIGHT][WIDTH] = {0};
    hf_matrix *matrix = hf_matrix_new(HEIGHT, WIDTH);
    for (int i = 0; i < CHANGES; i++) {
        uint32_t row = random_below(&seed, HEIGHT);
        uint32_t other = random_below(&seed, HEIGHT);
        uint32_t column = random_below(&seed, WIDTH);
        switch (random_below(&seed, 4)) {
        case 0:
            hf_matrix_add_to_cell(matrix, row, column, 1);
            plain[row][column]++;
            break;
        case 1:
            hf_matrix_set(matrix, row, hf_matrix_row(matrix, other));
            memmove(plain[row], plain[other], sizeof plain[row]);
            break;
        case 2:
            hf_matrix_add(matrix, row, hf_matrix_row(matrix, other));
            for (column = 0; column < WIDTH; column++)
                plain[row][column] += plain[other][column];
            break;
        default:
            hf_matrix_subtract(matrix, row, hf_matrix_row(matrix, other));
            for (column = 0; column < WIDTH; column++)
                plain[row][column] -= plain[other][column];
        }
        assert_same(matrix, plain);
    }
    hf_matrix_free(matrix);
}

static void a_step_counts_from_its_column_on(void **state)
{
    uint64_t seed = 2;
    int64_t plain[HEIGHT][WIDTH] = {0};
    hf_matrix_builder builder = hf_matrix_begin(HEIGHT, WIDTH);
    for (int i = 0; i < CHANGES; i++) {
        uint32_t row = random_below(&seed, HEIGHT);
        uint32_t column = random_below(&seed, WIDTH);
        int64_t amount = (int64_t)random_below(&seed, 9) - 4;
        hf_matrix_add_step(&builder, row, column, amount);
        for (; column < WIDTH; column++)
            plain[row][column] += amount;
    }
    hf_matrix *matrix = hf_matrix_end(&builder);
    assert_same(matrix, plain);
    hf_matrix_free(matrix);
}

static void equal_rows_are_stored_once(void **state)
{
    hf_matrix *matrix = hf_matrix_new(HEIGHT, WIDTH);
    hf_matrix_set(matrix, 0, (int64_t[]){0, 5, 0});
    hf_matrix_add_to_cell(matrix, 1, 1, 5);
    assert_ptr_equal(hf_matrix_row(matrix, 0), hf_matrix_row(matrix, 1));
    hf_matrix_free(matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_to_one_row_leaves_its_equals_alone),
        cmocka_unit_test(a_step_counts_from_its_column_on),
        cmocka_unit_test(equal_rows_are_stored_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
