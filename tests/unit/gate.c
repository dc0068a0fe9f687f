#include "gate/baseline.h"
#include "gate/budgets.h"
#include "gate/small_json.h"
#include "heapsnap/select/steps.h"
#include "tests/support/check.h"

#include <fnmatch.h>

static const char *const kept_files[] = {"corpus/baselines/profile-v1.json",
                                         "corpus/baselines/snapshot-v1.json"};

static void random_word(char *out, uint64_t *seed, const char *letters)
{
    size_t length = random_below(seed, 8);
    for (size_t i = 0; i < length; i++)
        out[i] = letters[random_below(seed, (uint32_t)strlen(letters))];
    out[length] = '\0';
}

static void stars_match_as_in_fnmatch(void **state)
{
    uint64_t seed = 5;
    for (int i = 0; i < 50000; i++) {
        char pattern[8];
        char text[8];
        random_word(pattern, &seed, "ab*");
        random_word(text, &seed, "ab");
        assert_int_equal(hf_glob_matches(hf_text_of(pattern), hf_text_of(text)),
                         fnmatch(pattern, text, 0) == 0);
    }
}

/* What follows the header, which describes the items that are no longer there to be left out. */
static hf_text items_of(hf_text baseline)
{
    return hf_text_drop(baseline, hf_text_find(baseline, hf_text_of("\"counted_bytes\"")));
}

static void a_baseline_read_a_byte_at_a_time_is_written_back_the_same(void **state)
{
    for (size_t i = 0; i < HF_COUNT(kept_files); i++) {
        hf_sink file = read_project_file(kept_files[i]);
        hf_source *source = hf_source_from_memory(hf_sink_contents(&file), 1);
        hf_text text;
        hf_tally *tally = NULL;
        hf_error err;
        assert_ok(hf_small_json_load(&text, source, "baseline", &err), &err);
        assert_ok(hf_baseline_parse(&tally, text, &err), &err);
        hf_sink copy = {0};
        hf_baseline_write(&copy, tally);
        assert_true(hf_text_equal(items_of(hf_sink_contents(&copy)), items_of(text)));
        hf_sink_free(&copy);
        hf_tally_free(tally);
        hf_source_close(source);
        hf_sink_free(&file);
    }
}

static void a_baseline_cut_anywhere_is_truncated(void **state)
{
    hf_sink file = read_project_file(kept_files[0]);
    hf_text text = hf_text_trim(hf_sink_contents(&file));
    for (size_t length = 0; length < text.length; length++) {
        hf_tally *tally = NULL;
        hf_error err;
        assert_int_equal(hf_baseline_parse(&tally, hf_text_take(text, length), &err), HF_TRUNCATED);
        assert_null(tally);
    }
    hf_sink_free(&file);
}

static void budgets_cut_anywhere_are_truncated(void **state)
{
    hf_text text = hf_text_of("{\"max_total\": 1000, \"limits\": [\n{\"class\": \"A\", "
                              "\"max_count\": 10},\n{\"file\": \"a\", \"max_growth\": \"5%\"}]}");
    for (size_t length = 0; length <= text.length; length++) {
        hf_budgets budgets;
        hf_error err;
        assert_int_equal(hf_budgets_parse(&budgets, hf_text_take(text, length), &err),
                         length < text.length ? HF_TRUNCATED : HF_OK);
        hf_budgets_clear(&budgets);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stars_match_as_in_fnmatch),
        cmocka_unit_test(a_baseline_read_a_byte_at_a_time_is_written_back_the_same),
        cmocka_unit_test(a_baseline_cut_anywhere_is_truncated),
        cmocka_unit_test(budgets_cut_anywhere_are_truncated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
