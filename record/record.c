#include "record/record.h"

#include "answers/load/built_heap.h"
#include "record/program/gaps.h"
#include "record/program/schedule.h"
#include "record/results/present.h"

enum { SNAPSHOTS_FOR_A_VERDICT = 3 };

static hf_status fail_as_empty(const hf_recorder *recorder, hf_error *err)
{
    hf_status status = hf_check_reach(recorder, err);
    if (status != HF_OK)
        return status;
    if (recorder->ending.signal)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "nothing was recorded: the program was killed (%s) before it could save\n"
                       "If it ran out of memory, try --near-heap-limit or --duration.",
                       strsignal(recorder->ending.signal));
    if (recorder->family.problem)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "nothing was recorded: %s",
                       recorder->family.problem);
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "nothing was recorded: the program ended without saving\n"
                   "If it crashed or ran out of memory, try --near-heap-limit or --duration.");
}

static void warn_of_shortfalls(const hf_recorder *recorder, const hf_kept *kept)
{
    const hf_record_plan *plan = recorder->family.plan;
    if (kept->type == HF_STAGED_NEAR_LIMIT)
        return;
    if (kept->type == HF_STAGED_CHECKPOINT)
        hf_warn(recorder->family.warnings,
                "the program did not save at its end, so this profile is from "
                "the last time that its memory had grown");
    if (plan->near_heap_limit)
        hf_warn(recorder->family.warnings, "no snapshot was caught near the heap limit");
    if (kept->paths.count < plan->snapshot_count)
        hf_warn(recorder->family.warnings, "the recording ended after %zu of %u snapshots",
                kept->paths.count, plan->snapshot_count);
}

/* Fails if a series was asked for, and too little of it is there to say "No leak". */
static hf_status check_evidence(const hf_recorder *recorder, const hf_kept *kept, hf_error *err)
{
    size_t needed = HF_MIN(recorder->family.plan->snapshot_count, SNAPSHOTS_FOR_A_VERDICT);
    if (needed < 2)
        return HF_OK;
    hf_status status = hf_check_family(&recorder->family, needed, err);
    if (status != HF_OK || kept->paths.count >= needed)
        return status;
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "the recording ended after %zu of %u snapshots\n"
                   "Keep the program running for longer, or give a shorter --every.",
                   kept->paths.count, recorder->family.plan->snapshot_count);
}

static hf_status keep(hf_kept *out, hf_recorder *recorder, const hf_record_output *output,
                      hf_error *err)
{
    *out = (hf_kept){.stem = hf_claim_stem(output)};
    hf_status status = hf_keep_recordings(out, &recorder->family, err);
    hf_release_stem(out->stem);
    hf_staging_finish(recorder->family.staging, status, recorder->family.warnings);
    return status;
}

static hf_status show(bool *is_finding, const hf_request *request, const hf_record_output *output,
                      const hf_recorder *recorder, const hf_kept *kept, hf_error *err)
{
    if (!kept->paths.count)
        return fail_as_empty(recorder, err);
    warn_of_shortfalls(recorder, kept);
    hf_error lack;
    bool lacks_evidence = check_evidence(recorder, kept, &lack) != HF_OK;
    hf_status status = hf_present(is_finding, request, output, kept, lacks_evidence, err);
    if (status == HF_OK)
        hf_present_sites(request, output, kept);
    if (status != HF_OK || *is_finding || !lacks_evidence)
        return status;
    return hf_fail(err, lack.status, HF_NO_OFFSET, "there is no verdict: %s", lack.message);
}

hf_status hf_record(hf_recording_result *out, const hf_recording *recording, hf_error *err)
{
    *out = (hf_recording_result){0};
    char *staging = NULL;
    hf_status status = hf_staging_create(&staging, recording->output.folder, err);
    if (status != HF_OK)
        return status;

    /* Of one direct read, the graph is drawn as it is, which saves reading its file back. */
    hf_built_heap built = {0};
    hf_record_plan plan = recording->plan;
    hf_request request = *recording->request;
    if (!hf_compares_snapshots(&plan) && recording->output.rendering != HF_RENDER_NOTHING)
        plan.built = request.reading.built = &built;

    hf_interrupts_catch();
    hf_recorder recorder;
    hf_status recorded = hf_recorder_open(&recorder, &recording->whereabouts, &plan, staging,
                                          recording->request->warnings, err);
    if (recorded == HF_OK)
        recorded = hf_follow_schedule(&recorder, err);
    recorded = hf_recorder_close(&recorder, recorded, err);
    out->ending = recorder.ending;

    hf_error later; /* the first failure is the one to tell */
    hf_kept kept;
    status = keep(&kept, &recorder, &recording->output, recorded == HF_OK ? err : &later);
    hf_interrupts_release();
    if (status == HF_OK)
        status = show(&out->is_finding, &request, &recording->output, &recorder, &kept,
                      recorded == HF_OK ? err : &later);
    hf_present_last_look(&request, &kept);
    hf_kept_clear(&kept);
    hf_recorder_clear(&recorder);
    hf_graph_free(built.graph);
    hf_free(staging);
    return recorded != HF_OK ? recorded : status;
}
