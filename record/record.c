#include "record/record.h"

#include "record/present.h"
#include "record/schedule.h"

enum { SNAPSHOTS_FOR_A_VERDICT = 3 };

static hf_status fail_as_empty(const hf_subject *subject, hf_error *err)
{
    hf_status status = hf_subject_check_reach(subject, err);
    if (status != HF_OK)
        return status;
    if (subject->ending.signal)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "nothing was recorded: the program was killed (%s) before it could save\n"
                       "If it ran out of memory, try --near-heap-limit or --duration.",
                       strsignal(subject->ending.signal));
    if (subject->problem)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "nothing was recorded: %s", subject->problem);
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "nothing was recorded: the program ended without saving\n"
                   "If it crashed or ran out of memory, try --near-heap-limit or --duration.");
}

static void warn_of_shortfalls(const hf_subject *subject, const hf_kept *kept)
{
    const hf_record_plan *plan = subject->plan;
    if (kept->type == HF_STAGED_NEAR_LIMIT)
        return;
    if (kept->type == HF_STAGED_CHECKPOINT)
        hf_warn(subject->warnings, "the program did not save at its end, so this profile is from "
                                   "the last time that its memory had grown");
    if (plan->near_heap_limit)
        hf_warn(subject->warnings, "no snapshot was caught near the heap limit");
    if (kept->paths.count < plan->snapshot_count)
        hf_warn(subject->warnings, "the recording ended after %zu of %u snapshots",
                kept->paths.count, plan->snapshot_count);
}

/* Fails if a series was asked for, and too little of it is there to say "No leak". */
static hf_status check_evidence(const hf_subject *subject, const hf_kept *kept, hf_error *err)
{
    size_t needed = HF_MIN(subject->plan->snapshot_count, SNAPSHOTS_FOR_A_VERDICT);
    if (needed < 2)
        return HF_OK;
    hf_status status = hf_subject_check_misses(subject, needed, err);
    if (status != HF_OK || kept->paths.count >= needed)
        return status;
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "there is no verdict: the recording ended after %zu of %u snapshots\n"
                   "Keep the program running for longer, or give a shorter --every.",
                   kept->paths.count, subject->plan->snapshot_count);
}

static hf_status keep(hf_kept *out, hf_subject *subject, const hf_record_output *output,
                      hf_error *err)
{
    *out = (hf_kept){.stem = hf_claim_stem(output)};
    hf_status status = hf_keep_recordings(out, subject, err);
    hf_release_stem(out->stem);
    hf_staging_finish(subject->staging, status, subject->warnings);
    return status;
}

static hf_status show(bool *is_finding, const hf_recording *recording, const hf_subject *subject,
                      const hf_kept *kept, hf_error *err)
{
    if (!kept->paths.count)
        return fail_as_empty(subject, err);
    warn_of_shortfalls(subject, kept);
    hf_error lack;
    bool lacks_evidence = check_evidence(subject, kept, &lack) != HF_OK;
    hf_status status =
        hf_present(is_finding, recording->request, &recording->output, kept, lacks_evidence, err);
    if (status != HF_OK || *is_finding || !lacks_evidence)
        return status;
    *err = lack;
    return err->status;
}

hf_status hf_record(hf_recording_result *out, const hf_recording *recording, hf_error *err)
{
    *out = (hf_recording_result){0};
    char *staging = NULL;
    hf_status status = hf_folder_create(&staging, recording->output.folder, err);
    if (status != HF_OK)
        return status;

    hf_interrupts_catch();
    hf_subject subject;
    hf_status recorded = hf_subject_open(&subject, &recording->whereabouts, &recording->plan,
                                         staging, recording->request->warnings, err);
    if (recorded == HF_OK)
        recorded = hf_follow_schedule(&subject, err);
    recorded = hf_subject_close(&subject, recorded, err);
    out->ending = subject.ending;

    hf_error later; /* the first failure is the one to tell */
    hf_kept kept;
    status = keep(&kept, &subject, &recording->output, recorded == HF_OK ? err : &later);
    hf_interrupts_release();
    if (status == HF_OK)
        status =
            show(&out->is_finding, recording, &subject, &kept, recorded == HF_OK ? err : &later);
    hf_kept_clear(&kept);
    hf_subject_clear(&subject);
    hf_free(staging);
    return recorded != HF_OK ? recorded : status;
}
