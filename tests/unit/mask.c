/* A quoted line keeps its code, and loses every literal's text. */
#include "js/mask.h"
#include "tests/support/check.h"

static void assert_masked(const char *script, const char *expected)
{
    hf_text text = hf_text_of(script);
    hf_text line = hf_text_drop(text, hf_text_find_last(text, hf_text_of("\n")) + 1);
    hf_sink out = {0};
    hf_write_masked_line(&out, text, line);
    char *masked = hf_sink_take(&out);
    assert_string_equal(masked, expected);
    hf_free(masked);
}

static void literals_and_comments_are_masked(void **state)
{
    (void)state;
    assert_masked("all.push({ url: 'db://a:pw@h', key: \"k\\\"ey\", none: '' });",
                  "all.push({ url: '…', key: \"…\", none: '' });");
    assert_masked("f(/pw[/]x/g, a / b, 60000, 4111111111111111n) // pw", "f(/…/, a / b, 60000, …)");
    assert_masked("f(`pw${a + 'pw'}pw${b}`, /* pw */ c)", "f(`…${a + '…'}…${b}`, c)");
    assert_masked("größe.push('😀pw', 名前)", "größe.push('…', 名前)");
}

static void a_literal_may_span_lines(void **state)
{
    (void)state;
    assert_masked("const text = `one\npw`; all.push(text);", "`…`; all.push(text);");
    assert_masked("all.push(`pw", "all.push( …");
    assert_masked("/* one\npw */ all.push(1);", " all.push(1);");
}

static void code_that_is_no_javascript_does_not_unmask_a_line(void **state)
{
    (void)state;
    assert_masked("const view = <p>a)</p>;\nall.push('pw');", "all.push('…');");
    assert_masked("const view = <p>Don't</p>;\nall.push('pw');", "all.push('…');");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literals_and_comments_are_masked),
        cmocka_unit_test(a_literal_may_span_lines),
        cmocka_unit_test(code_that_is_no_javascript_does_not_unmask_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
