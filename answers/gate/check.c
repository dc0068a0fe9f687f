/* `check`: gathers the limits, and judges a recording by them. */
#include "answers/answers.h"
#include "answers/gate/answer.h"
#include "answers/gate/load.h"
#include "answers/load/input.h"
#include "answers/profiles/answers.h"

/* An option takes the place of the same limit in the file. */
static hf_status gather_limits(hf_budgets *out, const hf_request *request, hf_error *err)
{
    const char *path = request->gate.budgets;
    hf_status status = path ? hf_load_budgets(out, path, err) : HF_OK;
    if (status != HF_OK)
        return status;
    const char *growth = request->gate.max_growth;
    if (growth &&
        !hf_parse_limit(&out->total[HF_LIMIT_GROWTH], HF_LIMIT_GROWTH, hf_text_of(growth)))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "--max-growth takes a size such as 2MB or a share such as 5%%, not '%s'",
                       growth);
    uint64_t number = 0;
    if (growth && hf_text_to_u64(&number, hf_text_of(growth), 10) && number && number <= 100)
        hf_warn(request->warnings, "--max-growth %s means %s bytes\nWrite %s%% or %sMB for those.",
                growth, growth, growth, growth);
    if (request->gate.max_total_bytes.given)
        out->total[HF_LIMIT_BYTES] =
            (hf_limit){.given = true, .amount = request->gate.max_total_bytes.value};
    out->include_engine |= request->gate.includes_engine;

    if (!out->total[HF_LIMIT_GROWTH].given && !out->total[HF_LIMIT_BYTES].given &&
        !out->rules.count)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "there is no limit to check\nGive --max-growth 5%% with --baseline, "
                       "--max-total 200MB, or --budgets with \"limits\" in it.");
    if (hf_limits_growth(out) && !request->gate.baseline)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "a limit on growth needs --baseline\n"
                       "Write one with `heapflame baseline FILE -o heap-baseline.json`.");
    return HF_OK;
}

/* What `check` has read. */
typedef struct {
    hf_budgets budgets;
    hf_tally *baseline;
    bool baseline_is_recording;
    hf_input input;
    hf_tally *run;
} inputs;

static hf_status read_inputs(inputs *in, const hf_request *request, hf_error *err)
{
    const char *path = request->files.items[0];
    const char *baseline_path = request->gate.baseline;
    hf_status status = gather_limits(&in->budgets, request, err);
    if (status == HF_OK && baseline_path)
        status = hf_load_baseline(&in->baseline, &in->baseline_is_recording, request, baseline_path,
                                  err);
    if (status == HF_OK)
        status = hf_load_run(&in->run, &in->input, request, path, err);
    if (status == HF_OK && in->baseline)
        status = hf_check_comparable(request, in->baseline, baseline_path, in->run, path, err);
    return status;
}

/* After a variable is renamed, its rule would pass for ever. */
static hf_status fail_unmatched(const hf_names *rules, const hf_request *request, hf_error *err)
{
    for (size_t i = 1; i < rules->count; i++)
        hf_warn(request->warnings, "%s", rules->items[i]);
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "%s\nCorrect the rule, or add \"may_be_absent\": true if it may match nothing.",
                   rules->items[0]);
}

static hf_status judge(hf_answer *out, const hf_request *request, inputs *in, hf_error *err)
{
    hf_comparison comparison = hf_compare(in->run, in->baseline, &in->budgets, request->warnings);
    hf_verdict verdict = hf_judge(&comparison, &in->budgets);
    out->is_finding = verdict.failure_count > 0;
    hf_status status =
        verdict.unmatched.count
            ? fail_unmatched(&verdict.unmatched, request, err)
            : hf_report_outcome(out,
                                &(hf_outcome){request, &comparison, &verdict, in->input.heap,
                                              in->baseline_is_recording},
                                err);
    hf_verdict_clear(&verdict);
    hf_comparison_clear(&comparison);
    return status;
}

hf_status hf_answer_check(hf_answer *out, const hf_request *request, hf_error *err)
{
    inputs in = {0};
    hf_status status = read_inputs(&in, request, err);
    if (status == HF_OK)
        status = judge(out, request, &in, err);
    hf_input_clear(&in.input);
    hf_tally_free(in.run);
    hf_tally_free(in.baseline);
    hf_budgets_clear(&in.budgets);
    return status;
}
