#include "base/row_writer.h"
#include "tests/support/check.h"

#include <inttypes.h>

enum { ROWS = 100000 };

/* Every number up to the count of rows, and around every power of ten and of two. */
static size_t make_row(uint64_t *row, const void *context, size_t index)
{
    uint64_t power = 1;
    for (size_t i = 0; i < index % 20; i++)
        power *= 10;
    row[0] = index;
    row[1] = power + index / 20 % 3 - 1;
    row[2] = (UINT64_MAX >> index % 64) - index / 64 % 2;
    row[3] = index * 997;
    return 4;
}

static void numbers_are_written_as_printf_writes_them(void **state)
{
    hf_sink written = {0};
    hf_sink wanted = {0};
    hf_write_rows(&written, ROWS, make_row, NULL);
    for (size_t index = 0; index < ROWS; index++) {
        uint64_t row[HF_WIDEST_ROW];
        (void)make_row(row, NULL, index);
        hf_sink_printf(&wanted, "%s%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n",
                       index ? "," : "", row[0], row[1], row[2], row[3]);
    }
    assert_true(hf_text_equal(hf_sink_contents(&written), hf_sink_contents(&wanted)));
    hf_sink_free(&written);
    hf_sink_free(&wanted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_are_written_as_printf_writes_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
