#include "record/schedule.h"

#include "base/phase.h"

#include <inttypes.h>
#include <math.h>

hf_status hf_follow_schedule(hf_subject *subject, hf_error *err)
{
    const hf_record_plan *plan = subject->plan;
    double end_seconds = hf_now_seconds() + plan->duration_seconds;
    double next_seconds = INFINITY;
    if (plan->mode == HF_RECORD_SERIES) /* starting up is growth too, but no leak */
        next_seconds = hf_now_seconds() + (subject->was_running ? 0 : plan->every_seconds);

    hf_status status = HF_OK;
    while (status == HF_OK && hf_subject_goes_on(subject)) {
        double now_seconds = hf_now_seconds();
        bool is_due = now_seconds >= next_seconds;
        if (is_due && hf_subject_has_threads(subject)) {
            hf_note("snapshot %" PRIu32 " of %" PRIu32, subject->snapshot_rounds + 1,
                    plan->snapshot_count);
            status = hf_subject_snapshot(subject, err);
            if (subject->snapshot_rounds == plan->snapshot_count)
                break;
            end_seconds += hf_now_seconds() - now_seconds; /* the program was paused */
            next_seconds = hf_now_seconds() + plan->every_seconds;
        } else if (now_seconds >= end_seconds &&
                   /* Evenly spaced snapshots end with the duration, and the last is not lost. */
                   (is_due || next_seconds > end_seconds + plan->every_seconds / 2)) {
            break;
        } else {
            status = hf_subject_step(subject, err);
        }
    }
    return status;
}
