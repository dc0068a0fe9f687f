#include "answers/gate/load.h"

#include "answers/profiles/answers.h"
#include "gate/baseline.h"
#include "gate/measure.h"
#include "gate/small_json.h"

/* Enough for all of a baseline, however it is indented, since its keys may be in any order. */
enum { HEAD_BYTES = 1 << 20 };

static hf_status in_file(hf_status status, const char *path, hf_error *err)
{
    if (status != HF_OK)
        hf_error_in(err, path);
    return status;
}

static hf_status check_size(uint64_t bytes, hf_error *err)
{
    if (bytes <= HF_MAX_GATE_BYTES)
        return HF_OK;
    return hf_fail(err, HF_LIMIT, HF_NO_OFFSET,
                   "the total is past the limit of %s for a baseline or a check",
                   hf_bytes_text(HF_MAX_GATE_BYTES).text);
}

static hf_status measure_heap(hf_tally **out, hf_heap *heap, hf_error *err)
{
    if (heap->graph->salvaged)
        return hf_fail(
            err, HF_TRUNCATED, HF_NO_OFFSET,
            "the snapshot is truncated, so it lacks names that a baseline or a check needs\n"
            "Take it again, and wait until it is fully written.");
    hf_status status = check_size(heap->graph->total_bytes, err);
    if (status == HF_OK)
        *out = hf_measure_heap(heap);
    return status;
}

static hf_status check_weights(const hf_profile *profile, uint32_t index, hf_error *err)
{
    hf_metric metric = profile->metrics.items[index];
    if (strcmp(metric.unit.name, HF_UNIT_BYTES.name) != 0 || metric.unit.decimals)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "this profile counts %s, and a baseline or a check needs whole bytes\n"
                       "Give it an allocation profile, or choose another --metric.",
                       metric.unit.name);
    for (uint32_t node = 0; node < profile->node_count; node++)
        if (metric.self[node] < 0)
            return hf_fail(
                err, HF_USAGE, HF_NO_OFFSET,
                "this profile has negative weights, as the difference between two profiles does\n"
                "Give it the profile of one run.");
    int64_t total = hf_profile_total(profile, index);
    if (total == 0)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "this profile has no samples, and would pass any limit\n"
                       "Record for longer, or with a smaller interval.");
    return check_size((uint64_t)total, err);
}

static hf_status measure_profile(hf_tally **out, const hf_request *request,
                                 const hf_profile *profile, hf_error *err)
{
    uint32_t metric = 0;
    hf_status status = hf_choose_metric(&metric, request, profile, err);
    if (status == HF_OK)
        status = check_weights(profile, metric, err);
    if (status == HF_OK)
        *out = hf_measure_profile(profile, metric);
    return status;
}

static hf_status measure_input(hf_tally **out, const hf_request *request, const hf_input *input,
                               hf_error *err)
{
    return input->heap ? measure_heap(out, input->heap, err)
                       : measure_profile(out, request, input->profile, err);
}

hf_status hf_load_run(hf_tally **out, hf_input *input, const hf_request *request, const char *path,
                      hf_error *err)
{
    *out = NULL;
    hf_request strict = *request;
    strict.reading.is_strict = true;
    hf_status status = hf_input_read(input, &strict, path, err);
    if (status == HF_OK)
        status = measure_input(out, request, input, err);
    return in_file(status, path, err);
}

hf_status hf_load_recording(hf_tally **out, const hf_request *request, const char *path,
                            hf_error *err)
{
    hf_input input;
    hf_status status = hf_load_run(out, &input, request, path, err);
    hf_input_clear(&input);
    return status;
}

/* A damaged baseline should get a baseline's error, and not that of some other format. */
static bool is_recording_head(hf_text head)
{
    return hf_text_trim(head).length && !hf_baseline_sniff(head) &&
           !hf_text_contains(hf_text_take(head, 200), "\"" HF_BASELINE_KEY "\"");
}

hf_status hf_load_baseline(hf_tally **out, bool *is_recording, const hf_request *request,
                           const char *path, hf_error *err)
{
    *out = NULL;
    hf_source *in = NULL;
    hf_status status = hf_source_open(&in, path, err);
    if (status != HF_OK)
        return in_file(status, path, err);
    *is_recording = is_recording_head(hf_text_take(hf_source_peek(in, HEAD_BYTES), HEAD_BYTES));
    if (*is_recording) {
        hf_input input;
        if ((status = hf_input_read_source(&input, request, in, path, err)) == HF_OK)
            status = measure_input(out, request, &input, err);
        hf_input_clear(&input);
    } else {
        hf_text text;
        if ((status = hf_small_json_load(&text, in, "baseline", err)) == HF_OK)
            status = hf_baseline_parse(out, text, err);
    }
    hf_source_close(in);
    return in_file(status, path, err);
}

hf_status hf_load_budgets(hf_budgets *out, const char *path, hf_error *err)
{
    *out = (hf_budgets){0};
    hf_source *in = NULL;
    hf_text text;
    hf_status status = hf_source_open(&in, path, err);
    if (status == HF_OK)
        status = hf_small_json_load(&text, in, "budgets file", err);
    if (status == HF_OK)
        status = hf_budgets_parse(out, text, err);
    hf_source_close(in);
    return in_file(status, path, err);
}

/* "11.3" of "11.3.244.8": later parts are patches, which seldom change a size. */
static hf_text release_of(const char *version)
{
    const char *dot = strchr(version, '.');
    dot = dot ? strchr(dot + 1, '.') : NULL;
    return dot ? (hf_text){version, (size_t)(dot - version)} : hf_text_of(version);
}

hf_status hf_check_comparable(const hf_request *request, const hf_tally *a, const char *a_path,
                              const hf_tally *b, const char *b_path, hf_error *err)
{
    if (a->is_profile != b->is_profile)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "%s is of a profile and %s of a snapshot, and they measure different "
                       "things\nRecord both in the same way.",
                       a->is_profile ? a_path : b_path, a->is_profile ? b_path : a_path);
    if (!hf_text_equal(release_of(a->v8_version), release_of(b->v8_version)))
        hf_warn(
            request->warnings,
            "%s is from V8 %s and %s from V8 %s: sizes differ between versions, so record both with the same version",
            a_path, a->v8_version[0] ? a->v8_version : "(unknown)", b_path,
            b->v8_version[0] ? b->v8_version : "(unknown)");
    return HF_OK;
}
