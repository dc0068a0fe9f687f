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
    hf_namings run;
    hf_tally *tally;   /* the one of `run` that has the baseline's names */
    hf_budgets others; /* the rules that need the other one */
} inputs;

/* A recording is measured again, to have the same names as the run. */
static hf_status rename_baseline(inputs *in, const hf_request *request, hf_error *err)
{
    hf_warnings given_before = {0};
    hf_request again = *request;
    again.warnings = &given_before;
    hf_namings both;
    hf_input input;
    hf_status status =
        hf_load_run(&both, &input, &again, request->gate.baseline, in->tally, &in->budgets, err);
    hf_input_clear(&input);
    hf_tally_free(in->baseline);
    hf_tally_free(both.today);
    in->baseline = both.version_1;
    hf_names_clear(&given_before);
    return status;
}

static hf_status refuse_growth(const hf_rules *rules, const hf_tally *tally, hf_error *err)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i].limits[HF_LIMIT_GROWTH].given)
            return hf_fail(
                err, HF_USAGE, HF_NO_OFFSET,
                "the baseline does not list the %s \"%s\", so its growth is unknown\n%s",
                hf_selector_name(rules->items[i].selector), rules->items[i].pattern,
                tally->has_version_1_names
                    ? "Write the baseline again, and let no rule name a bundle."
                    : "Name it as the baseline does: a bundle by one of its sources, a key as [key].");
    return HF_OK;
}

static hf_status read_inputs(inputs *in, const hf_request *request, hf_error *err)
{
    const char *path = request->files.items[0];
    const char *baseline_path = request->gate.baseline;
    hf_status status = gather_limits(&in->budgets, request, err);
    if (status == HF_OK && baseline_path)
        status = hf_load_baseline(&in->baseline, &in->baseline_is_recording, request, baseline_path,
                                  err);
    if (status == HF_OK)
        status = hf_load_run(&in->run, &in->input, request, path, in->baseline, &in->budgets, err);
    if (status == HF_OK && in->baseline)
        status =
            hf_check_comparable(request, in->baseline, baseline_path, in->run.today, path, err);
    if (status != HF_OK)
        return status;
    in->tally =
        hf_main_tally(in->run, in->baseline_is_recording ? NULL : in->baseline, &in->budgets);
    in->others.rules = hf_take_other_rules(&in->budgets, in->run, in->tally);
    in->others.include_engine = in->budgets.include_engine;
    if (in->baseline_is_recording && in->tally->has_version_1_names)
        status = rename_baseline(in, request, err);
    return status == HF_OK ? refuse_growth(&in->others.rules, in->tally, err) : status;
}

static hf_status judge(hf_answer *out, const hf_request *request, inputs *in, hf_error *err)
{
    hf_comparison comparison = hf_compare(in->tally, in->baseline, &in->budgets, request->warnings);
    hf_verdict verdict = hf_judge(&comparison, &in->budgets, request->warnings);
    hf_comparison other = {0};
    if (in->others.rules.count) {
        hf_warnings given_before = {0};
        hf_budgets others = in->others;
        others.ignored = in->budgets.ignored;
        other = hf_compare(in->tally == in->run.today ? in->run.version_1 : in->run.today, NULL,
                           &others, &given_before);
        hf_join_verdicts(&verdict, hf_judge(&other, &others, request->warnings));
        hf_names_clear(&given_before);
    }
    if (in->run.version_1)
        hf_hide_version_1_keys(in->run.version_1);
    out->is_finding = verdict.failure_count > 0;
    hf_status status = hf_report_outcome(
        out,
        &(hf_outcome){request, &comparison, &verdict, in->input.heap, in->baseline_is_recording},
        err);
    hf_free(verdict.results.items);
    hf_comparison_clear(&comparison);
    hf_comparison_clear(&other);
    return status;
}

hf_status hf_answer_check(hf_answer *out, const hf_request *request, hf_error *err)
{
    inputs in = {0};
    hf_status status = read_inputs(&in, request, err);
    if (status == HF_OK)
        status = judge(out, request, &in, err);
    hf_input_clear(&in.input);
    hf_tally_free(in.run.today);
    hf_tally_free(in.run.version_1);
    hf_tally_free(in.baseline);
    hf_budgets_clear(&in.budgets);
    hf_budgets_clear(&in.others);
    return status;
}
