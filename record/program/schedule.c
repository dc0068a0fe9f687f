#include "record/program/schedule.h"

#include "base/phase.h"

#include <inttypes.h>
#include <math.h>

static const double near_limit_share = 0.75;

/* In a program that heapflame starts, Node itself sees to this. */
static bool is_near_limit(const hf_process_family *family)
{
    for (size_t i = 0; family->plan->near_heap_limit && i < family->threads.count; i++) {
        const hf_thread *thread = family->threads.items[i];
        const hf_process *process = thread->process;
        if (!process->has_agent && !thread->id && !thread->has_ended &&
            process->heap_limit_bytes > 0 &&
            (double)thread->used_bytes >= (double)process->heap_limit_bytes * near_limit_share)
            return true;
    }
    return false;
}

hf_status hf_follow_schedule(hf_recorder *recorder, hf_error *err)
{
    hf_process_family *family = &recorder->family;
    const hf_record_plan *plan = family->plan;
    double end_seconds = hf_now_seconds() + plan->duration_seconds;
    double next_seconds = INFINITY;
    if (plan->mode == HF_RECORD_SERIES) /* starting up is growth too, but no leak */
        next_seconds = hf_now_seconds() + (recorder->was_running ? 0 : plan->every_seconds);

    hf_status status = hf_recorder_catch_up(recorder, err);
    while (status == HF_OK && hf_recorder_goes_on(recorder)) {
        double now_seconds = hf_now_seconds();
        bool is_due = now_seconds >= next_seconds;
        if (is_near_limit(family)) {
            hf_note("the heap is near its limit; taking a snapshot");
            status = hf_recorder_snapshot(recorder, HF_STAGED_NEAR_LIMIT, err);
            family->saves_no_more = true;
            break;
        }
        if (is_due && hf_family_has_threads(family)) {
            hf_note("snapshot %" PRIu32 " of %" PRIu32, family->round + 1, plan->snapshot_count);
            status = hf_recorder_snapshot(recorder, HF_STAGED_SNAPSHOT, err);
            if (family->round == plan->snapshot_count)
                break;
            end_seconds += hf_now_seconds() - now_seconds; /* the program was paused */
            next_seconds = hf_now_seconds() + plan->every_seconds;
        } else if (now_seconds >= end_seconds &&
                   /* Evenly spaced snapshots end with the duration, and the last is not lost. */
                   (is_due || next_seconds > end_seconds + plan->every_seconds / 2)) {
            break;
        } else {
            status = hf_recorder_step(recorder, HF_NO_SOCKET, err);
        }
    }
    return status;
}
