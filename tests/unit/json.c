#include "base/json.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_the_same_however_the_input_arrives),
        cmocka_unit_test(an_array_can_be_borrowed_and_given_back),
        cmocka_unit_test(failures_name_their_cause_and_place),
        cmocka_unit_test(a_value_of_the_wrong_type_names_its_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
