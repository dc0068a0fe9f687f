/* The integer scanners, and the reader of rows that is built on them. */
#include "base/rows.h"
#include "base/digits.h"
#include "base/parallel.h"
#include "tests/support/check.h"

static void write_spaces(hf_sink *out, uint64_t *seed)
{
    uint32_t longest = random_below(seed, 50) ? 3 : 150;
    for (uint32_t left = random_below(seed, 5) ? 0 : random_below(seed, longest); left > 0; left--)
        hf_sink_putc(out, " \n\r\t"[random_below(seed, 4)]);
}

static uint64_t random_value(uint64_t *seed, uint32_t most_bits)
{
    uint64_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits = bits << 16 | random_below(seed, 1 << 16);
    return bits >> (63 - random_below(seed, most_bits));
}

/*
 * Writes values, each followed by a comma. The AVX2 scanner hands a whole list to the portable one
 * for any sign, space before a comma, or twentieth digit, so most lists have none.
 */
static hf_integers write_list(hf_sink *out, uint64_t *seed, size_t count)
{
    bool unusual = random_below(seed, 4) == 0;
    uint32_t most_bits = unusual ? 64 : 1 + random_below(seed, 63);
    hf_integers values = {0};
    while (values.count < count) {
        uint64_t value = random_value(seed, most_bits);
        bool negative = unusual && random_below(seed, 20) == 0;
        write_spaces(out, seed);
        hf_sink_puts(out, negative ? "-" : "");
        hf_sink_unsigned(out, value);
        if (unusual)
            write_spaces(out, seed);
        hf_sink_putc(out, ',');
        HF_PUSH(&values, negative ? 0 - value : value);
    }
    return values;
}

/* Converts with exactly the room that the scanners ask for. The caller frees *values. */
static size_t convert(uint64_t **values, const hf_digit_scanner *scanner, hf_text list)
{
    size_t padded_length = list.length + (size_t)2 * HF_DIGITS_PADDING;
    char *padded = memset(HF_NEW(char, padded_length), ' ', padded_length);
    list.data = memcpy(padded + HF_DIGITS_PADDING, list.data, list.length);
    size_t count = scanner->count_commas(list);
    assert_int_equal(count, hf_portable_scanner.count_commas(list));
    *values = HF_NEW(uint64_t, count + HF_DIGITS_PADDING);
    size_t fault = scanner->convert(*values, list);
    hf_free(padded);
    return fault;
}

/* Returns the fault that both scanners find. Without one, they give the same values. */
static size_t convert_with_both(hf_text list, const uint64_t *wanted)
{
    uint64_t *slow = NULL;
    uint64_t *fast = NULL;
    size_t fault = convert(&slow, &hf_portable_scanner, list);
    assert_int_equal(convert(&fast, hf_fastest_scanner(), list), fault);
    size_t bytes = fault == HF_NOT_FOUND ? hf_portable_scanner.count_commas(list) * 8 : 0;
    assert_memory_equal(fast, slow, bytes);
    if (wanted)
        assert_memory_equal(slow, wanted, bytes);
    hf_free(slow);
    hf_free(fast);
    return fault;
}

static void both_scanners_read_random_lists_and_refuse_the_same_damage(void **state)
{
    static const char damage[] = "0000,,  --+.e]\"/:\0\v\f\x80\xA0\xB0\xFF";
    size_t refused = 0;
    for (uint64_t round = 0, seed = 1; round < 3000; round++) {
        hf_sink list = {0};
        hf_integers values =
            write_list(&list, &seed, 2 + random_below(&seed, round % 4 ? 40 : 2500));
        assert_int_equal(convert_with_both(hf_sink_contents(&list), values.items), HF_NOT_FOUND);
        for (int i = 0; i < 8; i++) {
            char *byte = list.data + random_below(&seed, (uint32_t)list.length - 1);
            char before = *byte;
            *byte = damage[random_below(&seed, sizeof damage - 1)];
            refused += convert_with_both(hf_sink_contents(&list), NULL) != HF_NOT_FOUND;
            *byte = before;
        }
        hf_free(values.items);
        hf_sink_free(&list);
    }
    assert_in_range(refused, 10000, 22000);
}

/* The AVX2 scanner works in blocks of 64 bytes and slices of 4,096. */
static void awkward_numbers_are_judged_alike_across_block_and_slice_ends(void **state)
{
    static const struct {
        const char *text;
        size_t fault;
    } cases[] = {
        {"0", HF_NOT_FOUND},
        {"-1", HF_NOT_FOUND},
        {"99999999", HF_NOT_FOUND},
        {"100000000", HF_NOT_FOUND},
        {"9999999999999999999", HF_NOT_FOUND},
        {"18446744073709551615", HF_NOT_FOUND},
        {"18446744073709551616", 0},
        {"123456789012345678901234567890", 0},
        {"00", 0},
        {"012", 0},
        {"", 0},
        {"-", 1},
        {"1.5", 1},
        {"1e3", 1},
        {"1 2", 2},
    };
    hf_sink list = {0};
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        for (size_t start = 0; start < 4200; start += start == 140 ? 3900 : 1) {
            hf_sink_repeat(hf_sink_reset(&list), ' ', start % 2);
            while (list.length < start)
                hf_sink_puts(&list, "7,");
            hf_sink_printf(&list, "%s,8,", cases[i].text);
            assert_int_equal(convert_with_both(hf_sink_contents(&list), NULL),
                             cases[i].fault + (cases[i].fault == HF_NOT_FOUND ? 0 : start));
        }
    }
    hf_sink_free(&list);
}

enum { REFUSED_VALUE = 424242424 };

typedef struct {
    size_t width;
    hf_integers values;
    hf_error err;
} reading;

static uint64_t reserve(void *context, uint64_t row_count)
{
    reading *r = context;
    HF_RESIZE(r->values.items, row_count * r->width);
    return row_count;
}

static hf_status store(void *context, uint64_t first_row, const uint64_t *values, size_t row_count,
                       hf_error *err)
{
    reading *r = context;
    for (size_t i = 0; i < row_count * r->width; i++) {
        if (values[i] == REFUSED_VALUE)
            return hf_fail(err, HF_MALFORMED, i, "refused");
        r->values.items[first_row * r->width + i] = values[i];
    }
    return HF_OK;
}

static reading read_rows(hf_text text, size_t width, unsigned thread_count)
{
    enum { MOST_ROWS = 400000 };
    reading r = {.width = width};
    hf_set_thread_count(thread_count);
    hf_source *source = hf_source_from_memory(text, 50000);
    hf_json *json = hf_json_open(source);
    r.values.count = width * hf_json_rows(json, &(hf_row_sink){"rows", width, MOST_ROWS, reserve,
                                                               store, &r, false});
    r.err.status = hf_json_finish(json, &r.err);
    hf_json_close(json);
    hf_source_close(source);
    return r;
}

static void rows_of_any_width_survive_chunk_ends_on_one_thread_or_two(void **state)
{
    uint64_t seed = 2;
    for (size_t width = 1; width <= 8; width++) {
        hf_sink text = {0};
        hf_sink_putc(&text, '[');
        hf_integers values = write_list(&text, &seed, 200000 / width * width);
        text.data[text.length - 1] = ']';
        for (unsigned threads = 1; threads <= 2; threads++) {
            reading r = read_rows(hf_sink_contents(&text), width, threads);
            assert_ok(r.err.status, &r.err);
            assert_int_equal(r.values.count, values.count);
            assert_memory_equal(r.values.items, values.items, values.count * 8);
            hf_free(r.values.items);
        }
        hf_free(values.items);
        hf_sink_free(&text);
    }
}

static void check_failure(hf_text text, size_t width, hf_status status, uint64_t offset)
{
    for (unsigned threads = 1; threads <= 2; threads++) {
        reading r = read_rows(text, width, threads);
        assert_int_equal(r.err.status, status);
        if (offset != HF_NO_OFFSET)
            assert_int_equal(r.err.offset, offset);
        hf_free(r.values.items);
    }
}

/* An array of ones. The value with index i is at byte 2i + 1. */
static hf_sink ones(size_t count)
{
    hf_sink text = {0};
    for (size_t i = 0; i < count; i++)
        hf_sink_puts(&text, i ? ",1" : "[1");
    hf_sink_putc(&text, ']');
    return text;
}

static void an_array_may_end_at_any_byte_near_a_chunks_end(void **state)
{
    for (size_t count = (1 << 16) - 3; count < (1 << 16) + 3; count++) {
        hf_sink text = ones(count);
        reading r = read_rows(hf_sink_contents(&text), 1, 2);
        assert_ok(r.err.status, &r.err);
        assert_int_equal(r.values.count, count);
        hf_free(r.values.items);

        text.length--;
        hf_sink_puts(&text, ",]");
        check_failure(hf_sink_contents(&text), 1, HF_MALFORMED, text.length - 1);
        hf_sink_free(&text);
    }
}

static void the_first_of_several_faults_is_reported_on_one_thread_or_two(void **state)
{
    enum { OVER_A_CHUNK = 140000 };
    for (uint64_t round = 0, seed = 3; round < 20; round++) {
        hf_sink text = ones(300000);
        size_t first = 1 + 2 * (size_t)random_below(&seed, 150000);
        hf_text fault = hf_text_of(round % 2 ? "x" : "424242424,1");
        memcpy(text.data + first, fault.data, fault.length);
        text.data[first + OVER_A_CHUNK] = 'x';
        check_failure(hf_sink_contents(&text), 3, HF_MALFORMED, first);
        hf_sink_free(&text);
    }
}

static void partial_rows_missing_ends_and_too_many_rows_are_refused(void **state)
{
    hf_sink text = ones(400001);
    hf_text all = hf_sink_contents(&text);
    check_failure(all, 2, HF_MALFORMED, all.length - 1);
    check_failure(hf_text_take(all, 500000), 2, HF_TRUNCATED, 500000);
    check_failure(all, 1, HF_LIMIT, HF_NO_OFFSET);
    hf_sink_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_scanners_read_random_lists_and_refuse_the_same_damage),
        cmocka_unit_test(awkward_numbers_are_judged_alike_across_block_and_slice_ends),
        cmocka_unit_test(rows_of_any_width_survive_chunk_ends_on_one_thread_or_two),
        cmocka_unit_test(an_array_may_end_at_any_byte_near_a_chunks_end),
        cmocka_unit_test(the_first_of_several_faults_is_reported_on_one_thread_or_two),
        cmocka_unit_test(partial_rows_missing_ends_and_too_many_rows_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
