/*
 * Weighing a copy takes several times as long as making it, so that happens on another thread while
 * the next copies are made. There are never more than four.
 */
#include "live/peak/climb.h"

#include "base/phase.h"

/* The time between two measurings of the heap, in multiples of what one takes. */
static const double measuring_rest = 8;

/* The next copy of a climbing heap is about this much larger than the last. */
static const double expected_growth = 1.15;

/* A live size of this many times the old generation is mostly outside the heap. */
static const int64_t buffers_multiple = 5;

hf_climb hf_climb_begin(hf_process *process, bool reads_directly)
{
    hf_climb climb = {.process = process};
    hf_error why;
    if (reads_directly && hf_direct_open(&climb.direct, (int)process->id, &why) != HF_OK)
        climb.refusal = hf_format("%s", why.message);
    return climb;
}

static void drop(hf_climb_copy *held)
{
    hf_direct_copy_free(held->copy);
    *held = (hf_climb_copy){0};
}

static void drop_spares(hf_climb *climb)
{
    while (climb->spares.count)
        hf_direct_copy_free(climb->spares.items[--climb->spares.count]);
}

static void keep_as_spare(hf_climb *climb, hf_climb_copy *held)
{
    if (held->copy)
        HF_PUSH(&climb->spares, held->copy);
    *held = (hf_climb_copy){0};
}

void hf_climb_drop_copy(hf_climb *climb)
{
    drop(&climb->highest);
}

void hf_climb_clear(hf_climb *climb)
{
    drop(&climb->highest);
    drop(&climb->weighed);
    drop(&climb->earlier);
    drop(&climb->waiting);
    drop_spares(climb);
    hf_free(climb->spares.items);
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

/* Readings */

static int64_t used_bytes_of(const hf_isolates *isolates)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < isolates->count; i++)
        bytes += isolates->items[i].used_bytes;
    return (int64_t)bytes;
}

/* Measuring a heap takes a call for each of its pages, so that is done less often than the rest. */
static void take_reading(hf_climb *climb)
{
    double now_seconds = hf_now_seconds();
    int pid = (int)climb->process->id;
    climb->rss_bytes = hf_pid_vitals(pid).rss_bytes;
    climb->highest_rss_bytes = HF_MAX(climb->highest_rss_bytes, hf_pid_highest_rss(pid));
    hf_trigger_read(&climb->trigger, climb->trigger.heap_bytes, climb->rss_bytes);
    if (!climb->direct || now_seconds < climb->next_measuring_seconds)
        return;
    hf_isolates isolates = {0};
    hf_error unimportant; /* it is ending */
    if (hf_direct_measure(&isolates, climb->direct, &unimportant) == HF_OK)
        hf_trigger_read(&climb->trigger, used_bytes_of(&isolates), climb->rss_bytes);
    hf_free(isolates.items);
    climb->next_measuring_seconds = now_seconds + measuring_rest * (hf_now_seconds() - now_seconds);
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

/* What the process gained just before the job let go of its data may have been alive, and unseen.
 */
static void note_ceiling(hf_climb *climb, int64_t live_bytes, hf_climb_copy held)
{
    if (!climb->highest.copy || climb->ceiling_bytes)
        return;
    int64_t used_bytes = used_bytes_of(hf_direct_isolates(climb->highest.copy));
    /* RSS also rises with the young generation, so it speaks only for a peak of Buffers. */
    bool is_of_buffers = climb->live_bytes > buffers_multiple * used_bytes;
    int64_t gain = is_of_buffers ? held.rss_bytes - climb->highest.rss_bytes
                                 : used_bytes_of(hf_direct_isolates(held.copy)) - used_bytes;
    bool has_let_go = live_bytes < climb->live_bytes / 2;
    climb->ceiling_bytes = climb->live_bytes + (has_let_go ? HF_MAX(gain, 0) : 0);
}

/* 0 if the copy of the main heap failed a check. */
static int64_t weight_of(const hf_climb *climb, const hf_isolates *isolates)
{
    int64_t live_bytes = 0;
    for (size_t i = 0; i < isolates->count; i++)
        if (is_the_jobs(climb, isolates->items[i]))
            live_bytes += (int64_t)isolates->items[i].live_bytes;
    return isolates->items[0].live_bytes ? live_bytes : 0;
}

/* Leaves the lower of this copy and the highest in `weighed`. */
static void take_in_weight(hf_climb *climb)
{
    hf_climb_copy held = climb->weighed;
    hf_direct_finish_weighing(held.copy);
    const hf_isolates *isolates = hf_direct_isolates(held.copy);
    int64_t live_bytes = weight_of(climb, isolates);
    if (!live_bytes)
        return;
    double seconds = held.mark.seconds - climb->start_seconds;
    for (size_t i = 0; i < isolates->count; i++) {
        hf_isolate isolate = isolates->items[i];
        if (is_the_jobs(climb, isolate) && isolate.live_bytes && isolate.thread_id != HF_NONE)
            add_weighing(climb, isolate.thread_id, (int64_t)isolate.live_bytes, seconds);
        climb->has_samples |= isolate.has_samples;
    }
    hf_trigger_weighed(&climb->trigger, held.mark, live_bytes);
    note_ceiling(climb, live_bytes, held);
    if (live_bytes <= climb->live_bytes)
        return;
    climb->weighed = climb->highest;
    climb->highest = held;
    climb->ceiling_bytes = 0;
    climb->live_bytes = live_bytes;
    climb->at_seconds = seconds;
    climb->thread_id = isolates->items[largest_of(climb, isolates)].thread_id;
}

static void move_weighing_on(hf_climb *climb, bool waits)
{
    if (climb->weighed.copy && (waits || hf_direct_is_weighed(climb->weighed.copy))) {
        take_in_weight(climb);
        keep_as_spare(climb, &climb->weighed);
    }
    if (climb->weighed.copy || !climb->waiting.copy)
        return;
    hf_climb_copy *next = climb->earlier.copy ? &climb->earlier : &climb->waiting;
    climb->weighed = *next;
    *next = (hf_climb_copy){0};
    hf_direct_start_weighing(climb->weighed.copy);
}

/* Copying */

/* The job may have let go of its data by now, so the copy before this one is kept too. */
static void take_copy(hf_climb *climb)
{
    keep_as_spare(climb, &climb->earlier);
    hf_direct_copy *copy = climb->spares.count ? climb->spares.items[--climb->spares.count] : NULL;
    hf_error why;
    double start_seconds = hf_now_seconds();
    hf_status status = hf_direct_retake(&copy, climb->direct, &why);
    double cost_seconds = copy ? hf_direct_pause_seconds(copy) : hf_now_seconds() - start_seconds;
    if (copy)
        hf_trigger_read(&climb->trigger, used_bytes_of(hf_direct_isolates(copy)),
                        hf_pid_vitals((int)climb->process->id).rss_bytes);
    hf_trigger_mark mark = hf_trigger_copied(&climb->trigger, hf_now_seconds(), cost_seconds);
    if (copy) {
        climb->earlier = climb->waiting;
        climb->waiting = (hf_climb_copy){copy, mark, climb->trigger.rss_bytes};
    } else if (!climb->lacked_memory) {
        hf_free(climb->refusal);
        climb->refusal = hf_format("%s", why.message);
        climb->lacked_memory = status == HF_LIMIT;
    }
    move_weighing_on(climb, false);
}

/* A copy that waits may be of the peak, and a thread that ends has often let go of its data. */
static void take_last_copy(hf_climb *climb)
{
    if (climb->earlier.copy)
        move_weighing_on(climb, true);
    take_copy(climb);
}

static size_t count_leaving(const hf_process *process)
{
    size_t count = 0;
    for (size_t i = 0; i < process->threads.count; i++)
        count += process->threads.items[i]->leaving_seconds > 0;
    return count;
}

/* Asking V8 for its samples costs the job a full collection, so it is left to those without copies.
 */
static void spare_collections(hf_climb *climb)
{
    hf_process *process = climb->process;
    process->needs_no_profile = climb->has_samples && !climb->lacked_memory;
    for (size_t i = 0; process->needs_no_profile && i < process->threads.count; i++)
        process->threads.items[i]->has_last_recording |=
            process->threads.items[i]->leaving_seconds > 0;
}

static void make_room(hf_climb *climb)
{
    const hf_isolates *isolates = hf_direct_isolates(climb->highest.copy);
    uint64_t page_bytes = 0;
    for (size_t i = 0; i < isolates->count; i++)
        page_bytes += isolates->items[i].page_bytes;
    hf_direct_make_room(HF_LAST(&climb->spares), (uint64_t)(expected_growth * (double)page_bytes));
}

void hf_climb_step(hf_climb *climb)
{
    hf_process *process = climb->process;
    size_t leaving_count = count_leaving(process);
    bool is_leaving = leaving_count > climb->leaving_count;
    climb->leaving_count = leaving_count;
    take_reading(climb);
    if (!climb->direct)
        return;
    move_weighing_on(climb, false);
    hf_copy_need need = hf_trigger_need(&climb->trigger, hf_now_seconds());
    bool is_due = need == HF_COPY_NEEDED || (need == HF_COPY_AFFORDABLE && !climb->weighed.copy);
    if (is_leaving)
        take_last_copy(climb);
    else if (!process->has_left && is_due)
        take_copy(climb);
    else if (!process->has_left && climb->highest.copy && climb->spares.count)
        make_room(climb);
    spare_collections(climb);
}

void hf_climb_end(hf_climb *climb)
{
    if (climb->direct && !climb->process->has_ended && !climb->process->has_left)
        take_last_copy(climb);
    while (climb->weighed.copy)
        move_weighing_on(climb, true);
    drop_spares(climb);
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
