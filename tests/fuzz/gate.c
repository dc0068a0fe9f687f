/*
 * Fuzzes the readers of baselines and budgets, and the check that follows. The input is up to three
 * files with a NUL between them: a baseline, another that stands for the run, and budgets. A file
 * that is alone is read as each of them.
 */
#include "answers/gate/prose.h"
#include "gate/baseline.h"
#include "gate/small_json.h"
#include "tests/fuzz/support/target.h"

#include <assert.h>

static hf_tally *read_baseline(hf_text contents)
{
    hf_source *in = hf_source_from_memory(contents, 0);
    hf_tally *tally = NULL;
    hf_text text;
    hf_error err;
    (void)hf_baseline_sniff(contents);
    if (hf_small_json_load(&text, in, "baseline", &err) == HF_OK)
        (void)hf_baseline_parse(&tally, text, &err);
    hf_source_close(in);
    return tally;
}

static void check(hf_tally *run, const hf_tally *baseline, const hf_budgets *budgets)
{
    hf_warnings warnings = {0};
    hf_comparison comparison = hf_compare(run, baseline, budgets, &warnings);
    assert(comparison.changes[HF_ROOT].moved_bytes == 0);
    hf_verdict verdict = hf_judge(&comparison, budgets);
    hf_sink words = {0};
    for (size_t i = 0; i < verdict.results.count; i++) {
        const hf_result *result = &verdict.results.items[i];
        assert(hf_result_passed(result) == (i >= verdict.failure_count));
        hf_write_result_subject(hf_sink_reset(&words), &comparison, result);
        if (i < verdict.failure_count)
            hf_write_result_sentence(&words, &comparison, result);
        for (size_t k = 0; k < result->blame.count; k++)
            hf_write_culprit(&words, &comparison, &result->blame, k);
    }
    hf_sink_free(&words);
    hf_verdict_clear(&verdict);
    hf_comparison_clear(&comparison);
    hf_names_clear(&warnings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_text rest = {(const char *)data, size};
    hf_text first = hf_text_split(&rest, '\0');
    hf_text second = rest.length ? hf_text_split(&rest, '\0') : first;
    hf_tally *baseline = read_baseline(first);
    hf_tally *run = read_baseline(second);
    hf_budgets budgets;
    hf_error err;
    if (hf_budgets_parse(&budgets, rest.length ? rest : first, &err) != HF_OK) {
        hf_budgets_clear(&budgets);
        budgets.total[HF_LIMIT_GROWTH].given = budgets.total[HF_LIMIT_BYTES].given = true;
    }
    if (run && baseline && run->is_profile == baseline->is_profile)
        check(run, baseline, &budgets);
    hf_budgets_clear(&budgets);
    hf_tally_free(run);
    hf_tally_free(baseline);
    return 0;
}
