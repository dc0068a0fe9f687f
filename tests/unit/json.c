#include "base/json.h"
#include "base/json_strings.h"
#include "tests/support/check.h"

typedef struct {
    hf_source *source;
    hf_json *json;
    hf_error err;
} reading;

static reading start(const char *text, size_t step_bytes)
{
    hf_source *source = hf_source_from_memory(hf_text_of(text), step_bytes);
    return (reading){.source = source, .json = hf_json_open(source)};
}

static hf_status finish(reading *r)
{
    hf_status status = hf_json_finish(r->json, &r->err);
    hf_json_close(r->json);
    hf_source_close(r->source);
    return status;
}

static void values_are_the_same_however_the_input_arrives(void **state)
{
    for (size_t step = 0; step < 5; step++) {
        reading r =
            start("{\"a\": [-12, 2.5, \"x[\\\"[\\u00e9\", true], \"b\": {\"c\": [[]]}} ", step);
        hf_text key;
        assert_true(hf_json_enter_object(r.json) && hf_json_key(r.json, &key));
        assert_true(hf_json_enter_array(r.json));
        assert_int_equal(hf_json_integer(r.json), -12);
        assert_true(hf_json_number(r.json) == 2.5);
        assert_text(hf_json_string(r.json), "x[\"[é");
        assert_true(hf_json_boolean(r.json));
        assert_false(hf_json_item(r.json));
        assert_true(hf_json_key(r.json, &key));
        hf_json_skip(r.json);
        assert_text(key, "b");
        assert_false(hf_json_key(r.json, &key));
        assert_ok(finish(&r), &r.err);
    }
}

/* yajl does not promise this, and the snapshot reader depends on it. */
static void an_array_can_be_borrowed_and_given_back(void **state)
{
    reading r = start("{\"title\": \"[[\", \"nodes\": [1,2,3], \"after\": 4}", 0);
    hf_text key;
    assert_true(hf_json_enter_object(r.json) && hf_json_key(r.json, &key));
    hf_json_skip(r.json);
    assert_true(hf_json_key(r.json, &key) && hf_json_enter_array(r.json));
    hf_source *source = hf_json_lend_source(r.json);
    assert_text(hf_text_take(hf_source_peek(source, 6), 6), "1,2,3]");
    hf_source_skip(source, 5);
    assert_false(hf_json_item(r.json));
    assert_true(hf_json_key(r.json, &key));
    assert_int_equal(hf_json_integer(r.json), 4);
    assert_false(hf_json_key(r.json, &key));
    assert_ok(finish(&r), &r.err);
}

static void failures_name_their_cause_and_place(void **state)
{
    static const struct {
        const char *text, *cause;
        hf_status status;
        uint64_t offset;
    } cases[] = {
        {"{\"a\": [1, 2", "truncated", HF_TRUNCATED, 11},
        {"{\"a\": [1,, 2]}", "invalid JSON", HF_MALFORMED, 10},
        {"{}\n{}", "second JSON document", HF_MALFORMED, 3},
        {"{} done", "other text follows", HF_MALFORMED, 3},
    };
    for (size_t i = 0; i < HF_COUNT(cases); i++) {
        reading r = start(cases[i].text, 0);
        hf_json_skip(r.json);
        assert_int_equal(finish(&r), cases[i].status);
        assert_text_has(hf_text_of(r.err.message), cases[i].cause);
        assert_int_equal(r.err.offset, cases[i].offset);
    }
}

static void a_value_of_the_wrong_type_names_its_key(void **state)
{
    reading r = start("{\"size\": \"big\"}", 0);
    hf_text key;
    assert_true(hf_json_enter_object(r.json) && hf_json_key(r.json, &key));
    assert_int_equal(hf_json_integer(r.json), 0);
    assert_int_equal(finish(&r), HF_MALFORMED);
    assert_string_equal(r.err.message, "expected a number in \"size\", found a string");
}

static void write_random_strings(hf_sink *out, uint64_t *seed)
{
    static const char *const usual[] = {
        "a",
        "longer than a word",
        "é\xFF\x7F",
        "[,]",
        "\\\"",
        "\\\\\\/",
        "\\b\\f\\n\\r\\t",
        "\\u0000",
        "\\u00e9\\u20AC",
        "\\ud83d\\ude00",
    };
    static const char *const odd[] = {
        "\\ud800", "\\udc00", "\\ud800\\u0041", "\\u12", "\\x", "\n", "\"", "\",]", "\",1,\"", "\\",
    };
    static const char *const separators[] = {",", ",\n", " , "};
    uint32_t count = random_below(seed, 20) ? random_below(seed, 12) : 5000;
    hf_sink_putc(out, '[');
    for (uint32_t i = 0; i < count; i++) {
        hf_sink_printf(out, "%s\"", i ? separators[random_below(seed, HF_COUNT(separators))] : "");
        for (uint32_t left = random_below(seed, 5); left > 0; left--)
            hf_sink_puts(out, random_below(seed, 3 * count)
                                  ? usual[random_below(seed, HF_COUNT(usual))]
                                  : odd[random_below(seed, HF_COUNT(odd))]);
        hf_sink_putc(out, '"');
    }
    hf_sink_puts(out, "]        ");
    if (random_below(seed, 4) == 0)
        out->length = random_below(seed, (uint32_t)out->length);
    hf_sink_putc(out, '\0');
}

static void a_table_of_strings_equals_what_yajl_reads(void **state)
{
    for (uint64_t round = 0, seed = 1; round < 3000; round++) {
        hf_sink text = {0};
        write_random_strings(&text, &seed);
        reading fast = start(text.data, round % 3);
        hf_strings table = {0};
        hf_json_strings(fast.json, &table);

        reading slow = start(text.data, 0);
        uint32_t count = 0;
        for (hf_json_enter_array(slow.json); hf_json_item(slow.json);
             count += hf_json_ok(slow.json)) {
            hf_text wanted = hf_json_string(slow.json);
            if (hf_json_ok(slow.json))
                assert_true(count < hf_strings_count(&table) &&
                            hf_text_equal(hf_strings_get(&table, count), wanted));
        }
        assert_int_equal(hf_strings_count(&table), count);
        assert_int_equal(finish(&fast), finish(&slow));
        assert_string_equal(fast.err.message, slow.err.message);
        hf_strings_clear(&table);
        hf_sink_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_the_same_however_the_input_arrives),
        cmocka_unit_test(an_array_can_be_borrowed_and_given_back),
        cmocka_unit_test(failures_name_their_cause_and_place),
        cmocka_unit_test(a_value_of_the_wrong_type_names_its_key),
        cmocka_unit_test(a_table_of_strings_equals_what_yajl_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
