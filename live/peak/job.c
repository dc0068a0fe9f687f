#include "live/peak/job.h"

#include "base/machine.h"
#include "base/phase.h"
#include "record/process/events.h"
#include "record/program/gaps.h"

#include <math.h>
#include <unistd.h>

/* Eight times the usual interval, since only a job's large allocators matter, and its speed does.
 */
enum { SAMPLING_BYTES = 1 << 18, TIMEOUT_SECONDS = 120 };

/* The recorder only samples, and takes V8's snapshots when we ask. The climbs make all copies. */
static const hf_record_plan plan = {HF_RECORD_PROFILE,
                                    HF_CAPTURE_V8,
                                    .waits_at_start = true,
                                    .interval_bytes = SAMPLING_BYTES,
                                    .duration_seconds = INFINITY,
                                    .timeout_seconds = TIMEOUT_SECONDS};

/* Between two of V8's snapshots, each of which stops the job for seconds. */
static const double snapshot_growth = 1.3;

static const double step_seconds = 0.02;

/* More than a job can take between two of our steps. */
enum { AMPLE_ROOM_BYTES = 256 << 20 };

/* The free memory is costly to read, so it is read again only when the job could have used it up.
 */
static const double longest_room_rest_seconds = 0.5;

void hf_peak_job_clear(hf_peak_job *job)
{
    for (size_t i = 0; i < job->climbs.count; i++)
        hf_climb_clear(&job->climbs.items[i]);
    hf_free(job->climbs.items);
    hf_timeline_clear(&job->timeline);
    hf_free(job->round_seconds.items);
    hf_recorder_clear(&job->recorder);
}

hf_climb *hf_climb_of(const hf_peak_job *job, const hf_process *process)
{
    for (size_t i = 0; i < job->climbs.count; i++)
        if (job->climbs.items[i].process == process)
            return &job->climbs.items[i];
    return NULL;
}

hf_climb *hf_foremost_climb(const hf_peak_job *job)
{
    const hf_thread *casualty = hf_find_casualty(&job->recorder.family);
    hf_climb *foremost = casualty ? hf_climb_of(job, casualty->process) : NULL;
    if (foremost && foremost->live_bytes)
        return foremost;
    foremost = NULL;
    for (size_t i = 0; i < job->climbs.count; i++)
        if (job->climbs.items[i].live_bytes > (foremost ? foremost->live_bytes : 0))
            foremost = &job->climbs.items[i];
    return foremost;
}

/* A Node that is new to us takes seconds to learn, and a short job would be over by then. */
static void begin_climb(hf_peak_job *job, hf_process *process)
{
    double waiting_seconds = hf_now_seconds();
    hf_climb climb = hf_climb_begin(process, job->capture != HF_CAPTURE_V8);
    if (!job->climbs.count)
        job->start_seconds += hf_now_seconds() - waiting_seconds;
    climb.timeline = &job->timeline;
    climb.start_seconds = job->start_seconds;
    HF_PUSH(&job->climbs, climb);
    if (climb.direct || job->capture != HF_CAPTURE_DIRECT)
        hf_process_let_start(process);
}

/* Of the processes that have ended, only one can still turn out to be the foremost. */
static void end_climb(hf_peak_job *job, hf_climb *climb)
{
    hf_climb_end(climb);
    const hf_climb *foremost = hf_foremost_climb(job);
    for (size_t i = 0; i < job->climbs.count; i++) {
        hf_climb *other = &job->climbs.items[i];
        if (other != foremost && other->is_over && other->process->has_left)
            hf_climb_drop_copy(other);
    }
}

static void tell_of_others(hf_peak_job *job)
{
    int64_t live_bytes = 0;
    for (size_t i = 0; i < job->climbs.count; i++)
        live_bytes += job->climbs.items[i].is_over ? 0 : job->climbs.items[i].trigger.weighed_bytes;
    for (size_t i = 0; i < job->climbs.count; i++) {
        hf_trigger *trigger = &job->climbs.items[i].trigger;
        trigger->others_bytes = live_bytes - trigger->weighed_bytes;
    }
}

/* The job shares our machine and our container, and must not run short because of our copies. */
static void give_way_if_short(hf_peak_job *job)
{
    if (hf_now_seconds() < job->next_room_seconds)
        return;
    uint64_t held_bytes = 0;
    for (size_t i = 0; i < job->climbs.count; i++)
        held_bytes += hf_climb_held_bytes(&job->climbs.items[i]);
    uint64_t room_bytes = hf_memory_room(getpid()).bytes;
    job->has_ample_room = room_bytes >= 2 * (uint64_t)AMPLE_ROOM_BYTES;
    double spare_steps = (double)room_bytes / AMPLE_ROOM_BYTES - 2;
    job->next_room_seconds =
        hf_now_seconds() + HF_MIN(spare_steps * step_seconds, longest_room_rest_seconds);
    if (room_bytes >= HF_MIN(held_bytes, AMPLE_ROOM_BYTES))
        return;
    for (size_t i = 0; i < job->climbs.count; i++)
        hf_climb_give_way(&job->climbs.items[i]);
}

static hf_status follow_processes(hf_peak_job *job, hf_error *err)
{
    const hf_process_family *family = &job->recorder.family;
    give_way_if_short(job);
    tell_of_others(job);
    for (size_t i = 0; i < family->processes.count; i++) {
        hf_process *process = family->processes.items[i];
        if (process->threads.count && !process->has_ended && !hf_climb_of(job, process))
            begin_climb(job, process);
        hf_climb *climb = hf_climb_of(job, process);
        if (!climb || climb->is_over)
            continue;
        if (!climb->direct && job->capture == HF_CAPTURE_DIRECT)
            return hf_fail(err, HF_IO, HF_NO_OFFSET, "the heap cannot be read directly: %s",
                           climb->refusal);
        if (process->has_ended)
            end_climb(job, climb);
        else
            hf_climb_step(climb);
    }
    return HF_OK;
}

static hf_peak_moment present_size(const hf_peak_job *job)
{
    const hf_threads *threads = &job->recorder.family.threads;
    hf_peak_moment size = {.seconds = hf_now_seconds() - job->start_seconds};
    for (size_t i = 0; i < threads->count; i++)
        size.heap_bytes += threads->items[i]->has_ended ? 0 : threads->items[i]->used_bytes;
    for (size_t i = 0; i < job->climbs.count; i++)
        size.rss_bytes += job->climbs.items[i].rss_bytes;
    return size;
}

static void take_reading(hf_peak_job *job)
{
    hf_peak_moment size = present_size(job);
    job->highest_rss_bytes = HF_MAX(job->highest_rss_bytes, size.rss_bytes);
    hf_timeline_add_reading(&job->timeline, size);
}

static hf_status snapshot_if_due(hf_peak_job *job, hf_error *err)
{
    hf_peak_moment size = present_size(job);
    if ((double)size.heap_bytes <= snapshot_growth * (double)job->snapshot_heap_bytes &&
        (double)size.rss_bytes <= snapshot_growth * (double)job->snapshot_rss_bytes)
        return HF_OK;
    HF_PUSH(&job->round_seconds, size.seconds);
    hf_status status = hf_recorder_snapshot(&job->recorder, HF_STAGED_SNAPSHOT, err);
    if (status == HF_OK)
        status = follow_processes(job, err);
    size = present_size(job);
    job->snapshot_heap_bytes = HF_MAX(job->snapshot_heap_bytes, size.heap_bytes);
    job->snapshot_rss_bytes = size.rss_bytes;
    return status;
}

/* Each climb that goes on, in turn. NULL if there is none. */
static hf_climb *next_climb(hf_peak_job *job)
{
    for (size_t i = 0; i < job->climbs.count; i++) {
        hf_climb *climb = &job->climbs.items[++job->turn % job->climbs.count];
        if (!climb->is_over)
            return climb;
    }
    return NULL;
}

/* A large string or Buffer may live for less than a step, so we keep looking while we wait. */
static void await_step(hf_peak_job *job)
{
    bool is_near = false;
    for (size_t i = 0; i < job->climbs.count; i++)
        is_near |=
            !job->climbs.items[i].is_over && hf_trigger_is_near(&job->climbs.items[i].trigger);
    double deadline = hf_now_seconds() + step_seconds / (is_near ? HF_NEAR_GLANCES : 1);
    while (hf_now_seconds() < deadline) {
        hf_climb *climb = next_climb(job);
        if (climb && hf_climb_has_news(climb))
            return;
        bool was_busy = climb && job->has_ample_room && hf_climb_make_room(climb);
        if (!was_busy && hf_recorder_wait_briefly(&job->recorder))
            return;
    }
}

hf_status hf_peak_job_run(hf_peak_job *job, const char *const *command, const char *staging,
                          hf_warnings *warnings, hf_error *err)
{
    job->start_seconds = hf_now_seconds();
    hf_recorder *recorder = &job->recorder;
    hf_status status = hf_recorder_open(recorder, &(hf_whereabouts){.command = command}, &plan,
                                        staging, warnings, err);
    while (status == HF_OK && hf_recorder_goes_on(recorder)) {
        await_step(job);
        status = hf_recorder_catch_up(recorder, err);
        if (status == HF_OK)
            status = follow_processes(job, err);
        take_reading(job);
        if (status == HF_OK && job->capture == HF_CAPTURE_V8)
            status = snapshot_if_due(job, err);
    }
    job->seconds = hf_now_seconds() - job->start_seconds;
    for (size_t i = 0; i < job->climbs.count; i++)
        if (!job->climbs.items[i].is_over)
            end_climb(job, &job->climbs.items[i]);
    return hf_recorder_close(recorder, status, err);
}
