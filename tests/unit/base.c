/* The types that everything else is built on. */
#include "base/escape.h"
#include "base/map.h"
#include "base/pair_map.h"
#include "base/shell.h"
#include "base/sort.h"
#include "base/strings.h"
#include "base/units.h"
#include "tests/support/check.h"

#define TEXT(literal) ((hf_text){literal, sizeof(literal) - 1})

static int by_key(const void *keys, uint32_t a, uint32_t b)
{
    return HF_ORDER(((const uint32_t *)keys)[a], ((const uint32_t *)keys)[b]);
}

static void sorting_is_stable_and_the_top_is_its_start(void **state)
{
    enum { KEY_COUNT = 20 };
    uint32_t keys[300];
    for (uint64_t count = 0, seed = 1; count < HF_COUNT(keys); count++) {
        hf_indexes top = {0};
        for (uint32_t i = 0; i < count; i++) {
            keys[i] = random_below(&seed, KEY_COUNT);
            HF_PUSH(&top, i);
        }
        uint32_t *sorted = hf_sorted_range(count, by_key, keys);
        for (uint32_t key = 0, next = 0; key < KEY_COUNT; key++)
            for (uint32_t i = 0; i < count; i++)
                if (keys[i] == key)
                    assert_int_equal(sorted[next++], i);

        size_t wanted = count % 10 ? random_below(&seed, 60) : SIZE_MAX;
        hf_sort_top(&top, wanted, by_key, keys);
        assert_int_equal(top.count, HF_MIN(count, wanted));
        assert_memory_equal(top.items, sorted, top.count * sizeof *sorted);
        hf_free(top.items);
        hf_free(sorted);
    }
}

static void a_map_agrees_with_an_array_as_it_grows(void **state)
{
    enum { SIDE = 70 };
    uint64_t sums[SIDE][SIDE] = {0};
    hf_map map = {0};
    assert_int_equal(hf_map_index(&map, 0), HF_NONE);
    for (uint64_t round = 1, seed = 2; round < 5000; round++) {
        uint32_t high = random_below(&seed, SIDE);
        uint32_t low = random_below(&seed, SIDE);
        sums[high][low] += round;
        assert_int_equal(hf_map_add(&map, hf_pair(high, low), round), sums[high][low]);
    }
    size_t count = 0;
    for (uint32_t high = 0; high < SIDE; high++) {
        for (uint32_t low = 0; low < SIDE; low++) {
            uint64_t sum = sums[high][low];
            assert_int_equal(hf_map_get(&map, hf_pair(high, low)), sum ? sum : HF_MAP_ABSENT);
            count += sum > 0;
        }
    }
    assert_int_equal(map.count, count);
    hf_map_clear(&map);
}

static void equal_strings_are_interned_once_whatever_their_bytes(void **state)
{
    hf_strings strings = {0};
    assert_int_equal(hf_strings_find(&strings, TEXT("")), HF_NONE);
    for (uint32_t round = 0; round < 6000; round++) {
        uint32_t number = round % 3000;
        hf_text bytes = {(const char *)&number, sizeof number};
        assert_int_equal(hf_strings_intern(&strings, bytes), number);
        assert_int_equal(hf_strings_find(&strings, bytes), number);
        assert_true(hf_text_equal(hf_strings_get(&strings, number), bytes));
    }
    assert_int_equal(hf_strings_intern(&strings, TEXT("")), 3000);
    assert_int_equal(hf_strings_append(&strings, TEXT("")), 3001);
    assert_int_equal(hf_strings_find(&strings, TEXT("")), 3000);
    hf_strings_clear(&strings);
}

static void numbers_are_written_as_people_read_them(void **state)
{
    const struct {
        hf_number_text actual;
        const char *wanted;
    } cases[] = {
        {hf_bytes_text(999), "999 B"},
        {hf_bytes_text(1000), "1.0 kB"},
        {hf_bytes_text(99960), "100 kB"},
        {hf_bytes_text(999600), "1.0 MB"},
        {hf_bytes_text(-5368709120), "-5.4 GB"},
        {hf_count_text(100), "100"},
        {hf_count_text(INT64_MIN), "-9,223,372,036,854,775,808"},
        {hf_percent_text(1, 8), "12.5%"},
        {hf_percent_text(0, 0), "0.0%"},
        {hf_signed_text(1, hf_bytes_text(1)), "+1 B"},
        {hf_signed_text(0, hf_bytes_text(0)), "0 B"},
        {hf_weight_text(350000, (hf_unit){"microseconds", 0}), "350 ms"},
        {hf_weight_text(1200, (hf_unit){"samples", 0}), "1,200 samples"},
        {hf_exact_text(-250, (hf_unit){"", 3}), "-0.25"},
        {hf_exact_text(3000, (hf_unit){"", 3}), "3"},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++)
        assert_string_equal(cases[i].actual.text, cases[i].wanted);
}

static int64_t bytes_in(const char *text)
{
    int64_t bytes = 0;
    return hf_parse_bytes(&bytes, hf_text_of(text)) ? bytes : -1;
}

static double seconds_in(const char *text)
{
    double seconds = 0;
    return hf_parse_duration(&seconds, hf_text_of(text)) ? seconds : -1;
}

static void sizes_and_times_are_read_as_people_type_them(void **state)
{
    assert_int_equal(bytes_in("200"), 200);
    assert_int_equal(bytes_in("2mb"), 2000000);
    assert_int_equal(bytes_in("1.5 GiB"), 1610612736);
    assert_true(seconds_in("500ms") == 0.5 && seconds_in("30") == 30 && seconds_in("5m") == 300);
    static const char *const nonsense[] = {"", "MB", "-1", "1.2.3", "2 apples", "99999999999TB"};
    for (size_t i = 0; i < HF_COUNT(nonsense); i++)
        assert_true(bytes_in(nonsense[i]) < 0 && seconds_in(nonsense[i]) < 0);
}

static void text_stays_text_in_every_destination(void **state)
{
    static const struct {
        void (*write)(hf_sink *sink, hf_text text);
        const char *text, *wanted;
    } cases[] = {
        {hf_sink_plain, "a\n\033[2J\u2028é", "a\\n\\u001b[2J\\u2028é"},
        {hf_sink_json, "\"\\</script>\r", "\"\\\"\\\\\\u003c/script>\\u000d\""},
        {hf_sink_xml, "<a b='\"'>&\x01", "&#60;a b=&#39;&#34;&#39;&#62;&#38;\\u0001"},
        {hf_sink_csv, "plain", "plain"},
        {hf_sink_csv, "a,\"b\"", "\"a,\"\"b\"\"\""},
        {hf_sink_csv, " =1+1", "' =1+1"},
        {hf_sink_markdown, "in @babel/a_b.js, #12 a_b", "in `@babel/a_b.js`, `#12` a\\_b"},
        {hf_sink_markdown, "a|*b*<i>", "a\\|\\*b\\*\\<i\\>"},
        {hf_sink_shell, "out/1.heapsnapshot", "out/1.heapsnapshot"},
        {hf_sink_shell, "it's $HOME", "'it'\\''s $HOME'"},
        {hf_sink_shell, "", "''"},
        {hf_sink_utf8, "\n\xFF😀", "\n\uFFFD😀"},
    };
    hf_sink out = {0};
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        cases[i].write(hf_sink_reset(&out), hf_text_of(cases[i].text));
        assert_text(hf_sink_contents(&out), cases[i].wanted);
    }
    hf_sink_free(&out);
}

static void every_character_survives_utf8_and_no_malformed_one_is_accepted(void **state)
{
    for (uint32_t character = 0; character <= 0x10FFFF; character++) {
        if (character >= 0xD800 && character <= 0xDFFF)
            continue;
        char bytes[4];
        hf_text text = {bytes, hf_utf8_encode(bytes, character)};
        assert_int_equal(hf_utf16_length(text), character > 0xFFFF ? 2 : 1);
        assert_int_equal(hf_text_clip(text, text.length - 1).length, 0);
        assert_int_equal(hf_utf8_next(&text), character);
        assert_int_equal(text.length, 0);
    }
    static const char *const malformed[] = {"\x80",     "\xC0\xAF",     "\xE0\x80\xAF",
                                            "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80"};
    for (size_t i = 0; i < HF_COUNT(malformed); i++)
        assert_int_equal(hf_utf8_next((hf_text[]){hf_text_of(malformed[i])}), HF_INVALID_CHARACTER);
}

static void text_is_searched_split_and_compared_by_length_and_not_by_nul(void **state)
{
    hf_text text = TEXT("ab\0ab;c");
    assert_int_equal(hf_text_find(text, TEXT("b;")), 4);
    assert_int_equal(hf_text_find_last(text, TEXT("ab")), 3);
    assert_int_equal(hf_text_find(text, TEXT("cd")), HF_NOT_FOUND);
    assert_true(hf_text_compare(TEXT("ab"), text) < 0 && hf_text_compare(TEXT("é"), text) > 0);
    assert_int_equal(hf_text_split(&text, ';').length, 5);
    assert_text(hf_text_split(&text, ';'), "c");
    assert_text(text, "");
    assert_text(hf_text_trim(TEXT(" \t a b\r\n")), "a b");
}

static void a_number_is_read_whole_or_not_at_all(void **state)
{
    uint64_t integer = 0;
    assert_true(hf_text_to_u64(&integer, TEXT("18446744073709551615"), 10) && integer + 1 == 0);
    assert_true(hf_text_to_u64(&integer, TEXT("fF"), 16) && integer == 255);
    assert_false(hf_text_to_u64(&integer, TEXT("18446744073709551616"), 10));
    assert_false(hf_text_to_u64(&integer, TEXT("12a"), 10));
    assert_false(hf_text_to_u64(&integer, TEXT(""), 10));
    double real = 0;
    assert_true(hf_text_to_double(&real, TEXT("-2.5e1")) && real == -25);
    assert_false(hf_text_to_double(&real, TEXT("1e999")));
    assert_false(hf_text_to_double(&real, TEXT("nan")));
}

/* Node n gets up to n keys, so some stay in their lists and some outgrow them. */
static void a_pair_map_agrees_with_a_plain_table(void **state)
{
    enum { NODES = 20, PUTS = 400 };
    uint64_t seed = 1;
    uint32_t plain[NODES][NODES];
    memset(plain, 0xFF, sizeof plain);
    hf_pair_map map = {0};
    for (uint32_t value = 0; value < PUTS; value++) {
        uint32_t node = random_below(&seed, NODES);
        uint32_t key = random_below(&seed, node + 1);
        hf_pair_map_put(&map, node, key, plain[node][key] = value);
        for (node = 0; node < NODES; node++)
            for (key = 0; key < NODES; key++)
                assert_int_equal(hf_pair_map_get(&map, node, key), plain[node][key]);
    }
    hf_pair_map_clear(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_stable_and_the_top_is_its_start),
        cmocka_unit_test(a_map_agrees_with_an_array_as_it_grows),
        cmocka_unit_test(equal_strings_are_interned_once_whatever_their_bytes),
        cmocka_unit_test(numbers_are_written_as_people_read_them),
        cmocka_unit_test(sizes_and_times_are_read_as_people_type_them),
        cmocka_unit_test(text_stays_text_in_every_destination),
        cmocka_unit_test(every_character_survives_utf8_and_no_malformed_one_is_accepted),
        cmocka_unit_test(text_is_searched_split_and_compared_by_length_and_not_by_nul),
        cmocka_unit_test(a_number_is_read_whole_or_not_at_all),
        cmocka_unit_test(a_pair_map_agrees_with_a_plain_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
