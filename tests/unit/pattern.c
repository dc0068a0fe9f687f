/* Patterns mean what they do in JavaScript, and grep's own forms work too. */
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
        {"^[\\w]+$", "views_2", "a-b"},
        {"(?:a)b", "ab", "a:b"},
        {"\\bmap\\b", "a map", "maps"},
        {"^[\\w-.]+$", "a-b.c", "a,b"},
        {"(?<!un)do", "redo", "undo"},
        {"^(?<x>.)\\k<x>$", "aa", "ab"},
        {"^\\u00e9.$", "éé", "é"},
        {"^a[^]b[cd]$", "a\nbc", "abc"},
        {"^[a\\]]+$", "a]", "a\\]"},
        {"^a$", "a", "a\n"},
        {"\\Q\\e\\/", "Qe/", "\\e\\/"},
        {"^[\\D]\\d{2}$", "a12", "112"},
        {"^[[a]+$", "[a", "b"},
        {"^a.b$",
         "a\xFF"
         "b",
         "\xFF"
         "ab"},
    };
    check(examples, HF_COUNT(examples));
}

static void greps_forms_work(void **state)
{
    static const example examples[] = {
        {"^[[:alpha:]_]+$", "a_B", "a1"},
        {"^[^[:punct:][:space:]]$", "a", "["},
        {"\\<map\\>", "a map.", "maps"},
        {"^a{,2}$", "aa", "aaa"},
        {"^\\[[^]]*]$", "[ab]", "[a]b]"},
        {"^[][]+$", "[]", "a"},
        {"a[/\\]b", "a\\b", "a]b"},
        {"code)", "(compiled code)", "code"},
        {"a.b", "a\nb", "ab"},
    };
    check(examples, HF_COUNT(examples));
}

static void a_pattern_that_backtracks_without_end_still_gets_its_answer(void **state)
{
    check(&(example){"^(a+)+$|!", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!",
                     "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa?"},
          1);
}

static void a_wrong_pattern_is_refused(void **state)
{
    static const char *const wrong[] = {"(a", "[a", "a\\", "[z-a]", "*"};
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
        cmocka_unit_test(greps_forms_work),
        cmocka_unit_test(a_pattern_that_backtracks_without_end_still_gets_its_answer),
        cmocka_unit_test(a_wrong_pattern_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
