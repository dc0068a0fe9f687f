/* Patterns mean what they do in JavaScript. */
#include "base/pattern.h"
#include "tests/support/check.h"

typedef struct {
    const char *pattern, *matching, *other;
} example;

static void check(const example *examples, size_t count)
{
    for (const example *e = examples; e < examples + count; e++) {
        hf_pattern *pattern = NULL;
        hf_error err;
        assert_ok(hf_pattern_compile(&pattern, e->pattern, &err), &err);
        if (!hf_pattern_matches(pattern, hf_text_of(e->matching)))
            fail_msg("%s misses %s", e->pattern, e->matching);
        if (hf_pattern_matches(pattern, hf_text_of(e->other)))
            fail_msg("%s matches %s", e->pattern, e->other);
        hf_pattern_free(pattern);
    }
}

static void javascripts_syntax_works(void **state)
{
    static const example examples[] = {
        {"^[\\w]+$", "views_2", "a-b"},   {"(?:a)b", "ab", "a:b"},
        {"\\bmap\\b", "a map", "maps"},   {"^[\\w.-]+$", "a-b.c", "a,b"},
        {"(?<!un)do", "redo", "undo"},    {"^(?<x>.)\\k<x>$", "aa", "ab"},
        {"^\\u00e9.$", "éé", "é"},        {"^a[^]b[cd]$", "a\nbc", "abc"},
        {"^[a\\]]+$", "a]", "a\\]"},      {"^a$", "a", "a\n"},
        {"a\\/b", "a/b", "a\\/b"},        {"a.b", "a\nb", "ab"},
        {"^[[:alpha:]_]+$", "a_B", "a1"}, {"^[\\D]\\d{2}$", "a12", "112"},
        {"^[[a]+$", "[a", "b"},           {"key$", "\xFF key", "key\xFF"},
    };
    check(examples, HF_COUNT(examples));
}

static void a_search_that_is_given_up_is_a_failure(void **state)
{
    hf_pattern *pattern = NULL;
    hf_error err;
    assert_ok(hf_pattern_compile(&pattern, "^(a+)+$|!", &err), &err);
    assert_false(hf_pattern_matches(pattern, hf_text_of("aaab")));
    assert_ok(hf_pattern_status(pattern, &err), &err);
    (void)hf_pattern_matches(pattern, hf_text_of("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"));
    assert_int_equal(hf_pattern_status(pattern, &err), HF_USAGE);
    hf_pattern_free(pattern);
}

static void a_wrong_pattern_is_refused(void **state)
{
    static const char *const wrong[] = {"(a", "[a", "a\\", "[z-a]", "*", "a)"};
    for (size_t i = 0; i < HF_COUNT(wrong); i++) {
        hf_pattern *pattern = NULL;
        hf_error err;
        assert_int_equal(hf_pattern_compile(&pattern, wrong[i], &err), HF_USAGE);
        assert_null(pattern);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(javascripts_syntax_works),
        cmocka_unit_test(a_search_that_is_given_up_is_a_failure),
        cmocka_unit_test(a_wrong_pattern_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
