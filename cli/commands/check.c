/* heapflame check FILE */
#include "answers/gate/answer.h"
#include "answers/gate/load.h"
#include "answers/input.h"
#include "answers/profile_answers.h"

static const hf_option options[] = {
    {"baseline", HF_OPTION_FILE, "FILE", "Compare with this baseline, snapshot or profile"},
    {"max-growth", HF_OPTION_TEXT, "AMOUNT", "Fail if the total grew by more, such as 5% or 2MB"},
    {"max-total", HF_OPTION_BYTES, "SIZE", "Fail if the total is more"},
    {"budgets", HF_OPTION_FILE, "FILE", "Limits by class, holder, file, package or site, as JSON"},
    {"include-engine", HF_OPTION_FLAG, NULL, "Also count compiled code and other engine memory"},
    {"output", HF_OPTION_FILE, "FILE", "Write here, in the format that the name ends in"},
    {"format", HF_OPTION_CHOICE, "text|json|csv|markdown|junit",
     "The output's format (default: text)"},
    {"limit", HF_OPTION_COUNT, "N", "Give at most N results; 0 gives all"},
    {0},
};

/* An option takes the place of the same limit in the file. */
static hf_status gather_limits(hf_budgets *out, const hf_invocation *run, hf_error *err)
{
    const char *path = hf_arg_text(run, "budgets");
    hf_status status = path ? hf_load_budgets(out, path, err) : HF_OK;
    if (status != HF_OK)
        return status;
    const char *growth = hf_arg_text(run, "max-growth");
    if (growth &&
        !hf_parse_limit(&out->total[HF_LIMIT_GROWTH], HF_LIMIT_GROWTH, hf_text_of(growth)))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "--max-growth takes a size such as 2MB or a share such as 5%%, not '%s'",
                       growth);
    if (hf_arg_given(run, "max-total"))
        out->total[HF_LIMIT_BYTES] =
            (hf_limit){.given = true, .amount = hf_arg_integer(run, "max-total", 0)};
    out->include_engine |= hf_arg_given(run, "include-engine");

    if (!out->total[HF_LIMIT_GROWTH].given && !out->total[HF_LIMIT_BYTES].given &&
        !out->rules.count)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "there is no limit to check\nGive --max-growth 5%% with --baseline, "
                       "--max-total 200MB, or --budgets with \"limits\" in it.");
    if (hf_limits_growth(out) && !hf_arg_given(run, "baseline"))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "a limit on growth needs --baseline\n"
                       "Write one with `heapflame baseline FILE -o heap-baseline.json`.");
    return HF_OK;
}

static hf_status judge(hf_invocation *run, hf_tally *tally, const hf_tally *baseline,
                       bool baseline_is_recording, const hf_budgets *budgets, hf_error *err)
{
    hf_comparison comparison = hf_compare(tally, baseline, budgets, &run->warnings);
    hf_verdict verdict = hf_judge(&comparison, budgets, &run->warnings);
    run->exit_status = verdict.failure_count ? HF_EXIT_FINDING : 0;
    hf_status status =
        hf_answer_check(&(hf_outcome){run, &comparison, &verdict, baseline_is_recording}, err);
    hf_free(verdict.results.items);
    hf_comparison_clear(&comparison);
    return status;
}

static hf_status run_check(hf_invocation *run, hf_error *err)
{
    const char *path = run->operands.items[0];
    const char *baseline_path = hf_arg_text(run, "baseline");
    hf_budgets budgets = {0};
    hf_tally *baseline = NULL;
    hf_tally *tally = NULL;
    bool is_recording = false;
    hf_status status = gather_limits(&budgets, run, err);
    if (status == HF_OK && baseline_path)
        status = hf_load_baseline(&baseline, &is_recording, run, baseline_path, err);
    if (status == HF_OK)
        status = hf_load_recording(&tally, run, path, err);
    if (status == HF_OK && baseline)
        status = hf_check_comparable(run, baseline, baseline_path, tally, path, err);
    if (status == HF_OK)
        status = judge(run, tally, baseline, is_recording, &budgets, err);
    hf_tally_free(tally);
    hf_tally_free(baseline);
    hf_budgets_clear(&budgets);
    return status;
}

const hf_command hf_check_command = {
    .name = "check",
    .rank = 130,
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Is it within its memory budget?",
    .description =
        "Applies limits to a snapshot or an allocation profile, and names the holder that\n"
        "grew. Compiled code and other engine memory are left out, and a profile's\n"
        "sampling noise is allowed for.\n"
        "\n"
        "The exit status is 0 within the budget, 1 over it, and 2 if it could not tell.",
    .examples = "heapflame check pr.heapsnapshot --baseline heap-baseline.json --max-growth 5%\n"
                "heapflame check pr.heapsnapshot --budgets heap-budgets.json -o junit.xml",
    .options = {options, hf_metric_options, hf_input_options},
    .run = run_check,
};
