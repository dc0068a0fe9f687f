/* Every cause has all of its parts, and the tracer and the manual know it. */
#include "heapsnap/leaks/cause.h"
#include "sourcemap/files.h"
#include "tests/support/check.h"

static void assert_file_has(const char *path, char *wanted)
{
    hf_sink text = {0};
    assert_true(hf_read_code_file(&text, path));
    if (!hf_text_contains(hf_sink_contents(&text), wanted))
        fail_msg("%s lacks %s", path, wanted);
    hf_sink_free(&text);
    hf_free(wanted);
}

static void no_part_is_forgotten(void **state)
{
    for (hf_cause cause = 0; cause < HF_CAUSE_COUNT; cause++) {
        const hf_cause_descriptor *d = hf_describe_cause(cause);
        if (!d->code || !d->role || !d->hook || !d->sentence || !d->fix || !d->fix[0] ||
            !d->recognize != (d->role == HF_CAUSE_IS_GIVEN) ||
            !d->search != (d->role == HF_CAUSE_WEIGHS) || !d->entry != !d->entries)
            fail_msg("cause %d lacks a part, or has one that its role never uses", cause);
        for (hf_cause other = 0; other < cause; other++)
            assert_string_not_equal(d->code, hf_describe_cause(other)->code);
    }
}

static void sentences_name_only_facts(void **state)
{
    for (hf_cause cause = 0; cause < HF_CAUSE_COUNT; cause++) {
        hf_text rest = hf_text_of(hf_describe_cause(cause)->sentence);
        for ((void)hf_text_split(&rest, '{'); rest.length; (void)hf_text_split(&rest, '{'))
            assert_true(
                hf_is_listed(hf_text_split(&rest, '}'), " count size subject noun function "));
    }
}

static void the_tracer_has_each_hook(void **state)
{
    for (hf_cause cause = 0; cause < HF_CAUSE_COUNT; cause++)
        if (hf_describe_cause(cause)->hook[0])
            assert_file_has(HF_SOURCE_DIR "/record/trace/heapflame-hooks.js",
                            hf_format(" %s(", hf_describe_cause(cause)->hook));
}

static void the_manual_lists_each_code(void **state)
{
    for (hf_cause cause = 0; cause < HF_CAUSE_COUNT; cause++)
        assert_file_has(HF_SOURCE_DIR "/docs/findings.md",
                        hf_format("`%s`", hf_describe_cause(cause)->code));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_part_is_forgotten),
        cmocka_unit_test(sentences_name_only_facts),
        cmocka_unit_test(the_tracer_has_each_hook),
        cmocka_unit_test(the_manual_lists_each_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
