/*
 * There are two copies at most: the highest and the latest. The latest is weighed on another thread
 * while the process runs. If the next is needed sooner, the process waits, so that it cannot outrun
 * us on a busy machine.
 */
#include "live/peak/climb.h"

#include "base/parallel.h"
#include "base/phase.h"
#include "record/program/saving.h"

/* The next copy of a climbing heap is about this much larger than the last. */
static const double expected_growth = 1.1;

/* A live size of this many times the old generation is mostly outside the heap. */
static const int64_t buffers_multiple = 5;

hf_climb hf_climb_begin(hf_process *process, bool reads_directly)
{
    hf_climb climb = {.process = process};
    hf_error why;
    if (reads_directly && hf_direct_open(&climb.direct, (int)process->id, &why) != HF_OK)
        climb.refusal = hf_format("%s", why.message);
    climb.clocked_seconds = hf_now_seconds();
    return climb;
}

static void drop(hf_climb_copy *held)
{
    hf_direct_copy_free(held->copy);
    *held = (hf_climb_copy){0};
}

void hf_climb_drop_copy(hf_climb *climb)
{
    drop(&climb->highest);
}

void hf_climb_clear(hf_climb *climb)
{
    drop(&climb->highest);
    drop(&climb->latest);
    hf_direct_close(climb->direct);
    hf_free(climb->refusal);
    *climb = (hf_climb){0};
}

static void add_weighing(hf_climb *climb, uint32_t thread_id, int64_t live_bytes, double seconds)
{
    HF_PUSH(&climb->timeline->weighings,
            (hf_weighing){{climb->process->id, thread_id}, seconds, live_bytes});
}

void hf_climb_note(hf_climb *climb, uint32_t thread_id, int64_t live_bytes, double at_seconds)
{
    add_weighing(climb, thread_id, live_bytes, at_seconds);
    if (live_bytes <= climb->live_bytes)
        return;
    climb->live_bytes = live_bytes;
    climb->at_seconds = at_seconds;
    climb->thread_id = thread_id;
}

/* Readings. Their costs are in CPU time, which a busy machine does not stretch. */

static hf_trigger_reading reading_of(const hf_isolates *isolates, int64_t rss_bytes)
{
    hf_trigger_reading reading = {.rss_bytes = rss_bytes};
    for (size_t i = 0; i < isolates->count; i++) {
        reading.old_bytes += (int64_t)isolates->items[i].used_bytes;
        reading.mapped_bytes += (int64_t)isolates->items[i].mapped_bytes;
    }
    return reading;
}

static void glance(hf_climb *climb)
{
    climb->rss_bytes = hf_pid_sizes((int)climb->process->id).rss_bytes;
    if (climb->direct)
        hf_trigger_glance(&climb->trigger, climb->rss_bytes,
                          (int64_t)hf_direct_allocation(climb->direct));
}

/* The process has stood still for `paused_seconds` since the last call. */
static void update_clock(hf_climb *climb, double paused_seconds)
{
    double starved_seconds = hf_pid_starved_seconds((int)climb->process->id);
    double now_seconds = hf_now_seconds();
    double lost_seconds = paused_seconds + starved_seconds - climb->starved_seconds;
    climb->running_seconds += HF_MAX(now_seconds - climb->clocked_seconds - lost_seconds, 0);
    climb->clocked_seconds = now_seconds;
    climb->starved_seconds = starved_seconds;
}

static void hold_process(hf_climb *climb, void (*run)(void *climb))
{
    double start_seconds = hf_now_seconds();
    hf_direct_hold(climb->direct, (hf_job){run, climb});
    update_clock(climb, hf_now_seconds() - start_seconds);
}

static void measure(hf_climb *climb)
{
    hf_isolates isolates = {0};
    hf_error unimportant; /* it is ending */
    double start_seconds = hf_thread_cpu_seconds();
    int64_t rss_bytes = hf_pid_sizes((int)climb->process->id).rss_bytes;
    if (hf_direct_measure(&isolates, climb->direct, &unimportant) == HF_OK)
        hf_trigger_read(&climb->trigger, reading_of(&isolates, rss_bytes));
    hf_free(isolates.items);
    hf_trigger_measured(&climb->trigger, climb->running_seconds,
                        hf_thread_cpu_seconds() - start_seconds);
}

/* Weighing */

static bool is_the_jobs(const hf_climb *climb, hf_isolate isolate)
{
    return isolate.is_main || isolate.thread_id != climb->process->watcher_id;
}

/* The place of the copy's largest heap. */
static size_t largest_of(const hf_climb *climb, const hf_isolates *isolates)
{
    size_t largest = 0;
    for (size_t i = 1; i < isolates->count; i++)
        if (is_the_jobs(climb, isolates->items[i]) &&
            isolates->items[i].live_bytes > isolates->items[largest].live_bytes)
            largest = i;
    return largest;
}

/* What the process gained just before it let go of its data may have been alive, and unseen. */
static void note_ceiling(hf_climb *climb, int64_t live_bytes)
{
    if (!climb->highest.copy || climb->ceiling_bytes)
        return;
    hf_trigger_reading then = climb->highest.reading;
    hf_trigger_reading now = climb->latest.reading;
    /* RSS also rises with the young generation, so it speaks only for a peak of Buffers. */
    bool is_of_buffers = climb->live_bytes > buffers_multiple * then.old_bytes;
    int64_t gain = is_of_buffers ? now.rss_bytes - then.rss_bytes : now.old_bytes - then.old_bytes;
    bool has_let_go = live_bytes < climb->live_bytes / 2;
    climb->ceiling_bytes = climb->live_bytes + (has_let_go ? HF_MAX(gain, 0) : 0);
}

/* Leaves the lower of this copy and the highest in `latest`. */
static void take_in_weight(hf_climb *climb)
{
    if (!climb->is_weighing)
        return;
    climb->is_weighing = false;
    hf_climb_copy held = climb->latest;
    hf_direct_finish_weighing(held.copy);
    climb->trigger.cost_seconds += hf_direct_weighing_seconds(held.copy);
    const hf_isolates *isolates = hf_direct_isolates(held.copy);
    climb->failed_checks = isolates->items[0].live_bytes ? 0 : climb->failed_checks + 1;
    if (climb->failed_checks) {
        climb->trigger.has_copied = climb->failed_checks >= HF_DIRECT_ATTEMPTS;
        return;
    }
    int64_t live_bytes = 0;
    int64_t young_bytes = 0;
    int64_t missed_bytes = 0;
    for (size_t i = 0; i < isolates->count; i++) {
        hf_isolate isolate = isolates->items[i];
        if (!is_the_jobs(climb, isolate))
            hf_direct_ignore(climb->direct, isolate.address);
        if (!is_the_jobs(climb, isolate) || !isolate.live_bytes)
            continue;
        live_bytes += (int64_t)isolate.live_bytes;
        young_bytes += (int64_t)isolate.young_bytes;
        missed_bytes = HF_MAX(missed_bytes, (int64_t)isolate.missed_bytes);
        climb->has_samples |= isolate.has_samples;
        if (isolate.thread_id != HF_NONE)
            add_weighing(climb, isolate.thread_id, (int64_t)isolate.live_bytes, held.seconds);
    }
    climb->brief_bytes =
        HF_MAX(climb->brief_bytes, HF_MAX(live_bytes, climb->trigger.weighed_bytes) + missed_bytes);
    hf_trigger_weighed(&climb->trigger, live_bytes, young_bytes);
    hf_trigger_missed(&climb->trigger, missed_bytes);
    note_ceiling(climb, live_bytes);
    if (live_bytes <= climb->live_bytes)
        return;
    climb->latest = climb->highest;
    climb->highest = held;
    climb->ceiling_bytes = 0;
    climb->live_bytes = live_bytes;
    climb->at_seconds = held.seconds;
    climb->thread_id = isolates->items[largest_of(climb, isolates)].thread_id;
}

/* Copying */

static void note_refusal(hf_climb *climb, const hf_error *why)
{
    if (climb->lacked_memory)
        return;
    hf_free(climb->refusal);
    climb->refusal = hf_format("%s", why->message);
    climb->lacked_memory = why->status == HF_LIMIT;
}

static void weigh_new_copy(hf_climb *climb, double cost_seconds)
{
    hf_climb_copy *latest = &climb->latest;
    glance(climb);
    latest->seconds = hf_now_seconds() - climb->start_seconds;
    latest->reading = reading_of(hf_direct_isolates(latest->copy), climb->rss_bytes);
    hf_trigger_read(&climb->trigger, latest->reading);
    hf_trigger_copied(&climb->trigger, climb->running_seconds, cost_seconds);
    hf_direct_start_weighing(latest->copy);
    climb->is_weighing = true;
    climb->owes_last_copy = false;
}

static hf_copy_need need_of(const hf_climb *climb)
{
    if (climb->owes_last_copy)
        return HF_COPY_NEEDED;
    return climb->process->has_left ? HF_COPY_NOT_DUE
                                    : hf_trigger_need(&climb->trigger, climb->running_seconds);
}

/*
 * All of this is one stop, or the job could drop what we saw before we have copied it. The need for
 * a copy rests on a guess until the last one is weighed.
 */
static void catch_up(void *context)
{
    hf_climb *climb = context;
    if (climb->trigger.has_space_jumped)
        measure(climb);
    glance(climb);
    if (need_of(climb) == HF_COPY_NEEDED)
        take_in_weight(climb);
    double start_seconds = hf_process_cpu_seconds();
    if (!climb->is_weighing && need_of(climb) != HF_COPY_NOT_DUE &&
        hf_direct_retake_held(&climb->latest.copy, climb->direct))
        weigh_new_copy(climb, hf_process_cpu_seconds() - start_seconds);
}

/* Unlike catch_up, this waits for a collection to end, and tries again after a bad moment. */
static void take_copy(hf_climb *climb)
{
    hf_error why;
    double start_seconds = hf_process_cpu_seconds();
    hf_status status = hf_direct_retake(&climb->latest.copy, climb->direct, &why);
    double cost_seconds = hf_process_cpu_seconds() - start_seconds;
    update_clock(climb, status == HF_OK ? hf_direct_pause_seconds(climb->latest.copy) : 0);
    if (status == HF_OK) {
        weigh_new_copy(climb, cost_seconds);
        return;
    }
    note_refusal(climb, &why);
    hf_trigger_copied(&climb->trigger, climb->running_seconds, cost_seconds);
    climb->owes_last_copy = false;
}

static void copy_if_due(hf_climb *climb)
{
    if (climb->is_weighing && hf_direct_is_weighed(climb->latest.copy))
        take_in_weight(climb);
    if (climb->trigger.has_space_jumped || (climb->is_weighing && need_of(climb) == HF_COPY_NEEDED))
        hold_process(climb, catch_up);
    if (!climb->is_weighing && need_of(climb) != HF_COPY_NOT_DUE)
        take_copy(climb);
}

static size_t count_leaving(const hf_process *process)
{
    size_t count = 0;
    for (size_t i = 0; i < process->threads.count; i++)
        count += process->threads.items[i]->leaving_seconds > 0;
    return count;
}

/* A worker gets one in any case, since the answer gives the peak of each. */
static bool needs_last_copy(const hf_climb *climb)
{
    return climb->process->threads.count > 1 || !hf_trigger_is_past_peak(&climb->trigger);
}

/* Asking V8 for its samples costs the job a full collection, so it is left to those without copies.
 */
static void spare_collections(hf_climb *climb, bool is_last_step)
{
    hf_process *process = climb->process;
    bool has_samples = climb->has_samples && !climb->lacked_memory;
    for (size_t i = 0; has_samples && i < process->threads.count; i++)
        process->threads.items[i]->has_last_recording |=
            is_last_step || process->threads.items[i]->leaving_seconds > 0;
    process->is_being_copied = has_samples && !is_last_step;
}

static hf_measuring_need look(hf_climb *climb, hf_sizes sizes)
{
    return hf_trigger_look(&climb->trigger, sizes.mapped_bytes, climb->running_seconds);
}

void hf_climb_step(hf_climb *climb)
{
    hf_process *process = climb->process;
    update_clock(climb, 0);
    size_t leaving_count = count_leaving(process);
    bool is_leaving = leaving_count > climb->leaving_count;
    climb->leaving_count = leaving_count;
    if (climb->direct && (is_leaving || !process->has_left) &&
        (look(climb, hf_pid_sizes((int)process->id)) == HF_MEASURING_DUE || is_leaving))
        measure(climb);
    glance(climb);
    if (climb->direct) {
        climb->owes_last_copy = is_leaving && needs_last_copy(climb);
        copy_if_due(climb);
        spare_collections(climb, false);
    }
    climb->highest_rss_bytes =
        HF_MAX(climb->highest_rss_bytes, hf_pid_highest_rss((int)process->id));
    if (is_leaving && process->is_being_copied)
        hf_save_what_is_due(process);
}

/* Between steps */

bool hf_climb_has_news(hf_climb *climb)
{
    if (!climb->direct || climb->process->has_left)
        return false;
    hf_sizes sizes = hf_pid_sizes((int)climb->process->id);
    return look(climb, sizes) != HF_MEASURING_NOT_DUE ||
           hf_trigger_is_jump(&climb->trigger, sizes.rss_bytes - climb->rss_bytes) ||
           (climb->is_weighing && hf_direct_is_weighed(climb->latest.copy));
}

/* The copy that is being weighed will probably be the highest, so the next reuses the other. */
bool hf_climb_make_room(hf_climb *climb)
{
    enum { PROCESSORS_IN_USE = 2 }; /* by the job and the weighing */
    const hf_climb_copy *next = climb->is_weighing ? &climb->highest : &climb->latest;
    if (!next->copy || climb->process->has_left ||
        (climb->is_weighing && hf_thread_count() <= PROCESSORS_IN_USE))
        return false;
    hf_trigger_reading now = climb->trigger.reading;
    /* The young generation has two halves, and a copy finds one of them partly filled. */
    int64_t young_bytes = (now.mapped_bytes - now.old_bytes) / 3;
    return hf_direct_make_room(next->copy, (uint64_t)(expected_growth * (double)now.old_bytes) +
                                               (uint64_t)young_bytes);
}

/* Giving way */

uint64_t hf_climb_held_bytes(const hf_climb *climb)
{
    return hf_direct_held_bytes(climb->highest.copy) + hf_direct_held_bytes(climb->latest.copy);
}

static void give_way(void *context)
{
    hf_climb *climb = context;
    take_in_weight(climb);
    drop(&climb->latest);
    hf_error why;
    if (hf_direct_held_bytes(climb->highest.copy) &&
        hf_direct_spill(climb->highest.copy, climb->process->family->staging, &why) != HF_OK) {
        drop(&climb->highest);
        note_refusal(climb, &why);
    }
}

void hf_climb_give_way(hf_climb *climb)
{
    if (climb->is_over || climb->process->has_ended)
        give_way(climb);
    else if (hf_climb_held_bytes(climb))
        hold_process(climb, give_way);
}

/* Ending */

void hf_climb_end(hf_climb *climb)
{
    climb->owes_last_copy =
        climb->direct && !climb->process->has_ended && !climb->process->has_left;
    if (climb->owes_last_copy)
        copy_if_due(climb);
    take_in_weight(climb);
    spare_collections(climb, true);
    drop(&climb->latest);
    climb->rss_bytes = 0;
    climb->is_over = true;
}

hf_status hf_climb_build(hf_direct_heap *out, hf_climb *climb, hf_warnings *warnings, hf_error *err)
{
    hf_direct_copy *copy = climb->highest.copy;
    size_t largest = largest_of(climb, hf_direct_isolates(copy));
    hf_status status = hf_direct_build(out, copy, largest, false, warnings, err);
    hf_climb_drop_copy(climb);
    return status;
}
