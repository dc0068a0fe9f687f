#include "record/process/readings.h"

#include "base/phase.h"
#include "inspector/message.h"

enum {
    SAMPLES_PER_DOUBLING = 1000, /* of the time watched, so that a long log stays small */
    RSS_STEP_BYTES = 4000000,    /* our own readings move RSS by less */
    QUIET_BYTES = 1000000,       /* a second; loading modules takes more */
    STARTING_TURNOVER = 4,       /* starting up allocates less than this many times what it keeps */
    INSPECTOR_PORT = 9229,
};

static const double usual_reading_seconds = 0.25;
static const double rare_reading_seconds = 1;
static const double close_reading_seconds = 0.05; /* of a heap that starts, or may run out */
static const double blocked_after_seconds = 3;    /* longer than most garbage collections */
static const double quiet_seconds = 1;
static const double least_starting_seconds = 3;
static const double most_starting_seconds = 10;

/* Heaps */

static double starved_seconds(const hf_process *process)
{
    return process->vitals.starved_seconds - HF_MAX(process->earlier_starved_seconds, 0);
}

/* `rising_bytes` is any figure that goes up as the thread allocates. */
static void note_heap(hf_thread *thread, int64_t used_bytes, int64_t heap_bytes,
                      int64_t rising_bytes)
{
    if (thread->has_baseline && rising_bytes > thread->rising_bytes)
        thread->allocated_bytes += rising_bytes - thread->rising_bytes;
    thread->rising_bytes = rising_bytes;
    thread->has_baseline = true;
    thread->used_bytes = used_bytes;
    thread->heap_bytes = HF_MAX(heap_bytes, 0);
    thread->heard_seconds = hf_now_seconds();
    thread->heard_starved_seconds = starved_seconds(thread->process);
    thread->is_silent = false;
    if (thread->allocated_bytes - thread->stirred_bytes >= QUIET_BYTES) {
        thread->stirred_at = thread->heard_seconds - thread->heard_starved_seconds;
        thread->stirred_bytes = thread->allocated_bytes;
    }
}

static void on_reading(const hf_rpc *call, hf_text reply)
{
    hf_thread *thread = call->context;
    thread->awaits_reading = false;
    int64_t used_bytes = hf_message_number(reply, "result.usedSize");
    if (used_bytes >= 0)
        note_heap(thread, used_bytes, hf_message_number(reply, "result.totalSize"), used_bytes);
}

static bool ask_for_reading(hf_thread *thread)
{
    return hf_thread_call(thread, (hf_rpc){"Runtime.getHeapUsage", .on_reply = on_reading});
}

void hf_thread_read(hf_thread *thread)
{
    if (!thread->awaits_reading)
        thread->awaits_reading = ask_for_reading(thread);
}

static hf_thread *thread_of(hf_process *process, hf_isolate isolate)
{
    for (size_t i = 0; !isolate.is_main && i < process->threads.count; i++)
        if (process->threads.items[i]->isolate == isolate.address &&
            !process->threads.items[i]->has_ended)
            return process->threads.items[i];
    return isolate.is_main ? process->threads.items[0]
                           : hf_thread_add(process, process->threads.count);
}

static void read_directly(hf_process *process)
{
    hf_isolates isolates = {0};
    hf_error unimportant; /* a snapshot would say why */
    double start_seconds = hf_now_seconds();
    bool is_measured = hf_direct_measure(&isolates, process->direct, &unimportant) == HF_OK;
    for (size_t i = 0; is_measured && i < isolates.count; i++) {
        hf_thread *thread = thread_of(process, isolates.items[i]);
        hf_isolate isolate = isolates.items[i];
        thread->isolate = isolate.address;
        if (isolate.is_main && isolate.limit_bytes && process->heap_limit_bytes < 0)
            process->heap_limit_bytes = (int64_t)isolate.limit_bytes;
        note_heap(thread, (int64_t)isolate.used_bytes, (int64_t)isolate.mapped_bytes,
                  (int64_t)(isolate.used_bytes + isolate.allocated_bytes));
    }
    for (size_t i = 1; is_measured && i < process->threads.count; i++)
        process->threads.items[i]->has_ended |=
            process->threads.items[i]->heard_seconds < start_seconds;
    hf_free(isolates.items);
}

/* The memory log */

static void add_row(hf_process *process, hf_memory_row row)
{
    if (row.rss_bytes <= 0)
        return;
    /* A program may fill native memory and hardly touch its heap. */
    bool counts = row.event == HF_MEMORY_SAMPLE && process->highest_rss_bytes;
    if (!counts || row.rss_bytes >= process->highest_rss_bytes + RSS_STEP_BYTES) {
        process->threads.items[0]->allocated_bytes += counts ? RSS_STEP_BYTES : 0;
        process->highest_rss_bytes = row.rss_bytes;
    }
    row.time_ms = (int64_t)((hf_now_seconds() - process->born_seconds) * 1000);
    if (row.event != HF_MEMORY_SAMPLE || !process->log.count ||
        row.time_ms - HF_LAST(&process->log).time_ms >= row.time_ms / SAMPLES_PER_DOUBLING)
        HF_PUSH(&process->log, row);
}

/* Runs a probe between two readings, so that what it allocates does not count as the program's. */
static bool probe(hf_process *process, char *params, hf_reply_handler *on_reply, int64_t tag)
{
    hf_thread *main = process->threads.items[0];
    bool is_sent = !process->link.is_tab && ask_for_reading(main) &&
                   hf_thread_call(main, (hf_rpc){"Runtime.evaluate", params, .on_reply = on_reply,
                                                 .tag = tag}) &&
                   ask_for_reading(main);
    hf_free(params);
    return is_sent;
}

static hf_process *probed_process(const hf_rpc *call)
{
    hf_thread *main = call->context;
    main->has_baseline = false;
    return main->process;
}

static void on_memory(const hf_rpc *call, hf_text reply)
{
    hf_process *process = probed_process(call);
    if (call->tag == HF_MEMORY_SNAPSHOT_END)
        process->threads.items[0]->owes_end_row = false;
    hf_text usage = hf_message_part(reply, HF_VALUE);

    process->room_bytes = hf_message_number(usage, "room");
    add_row(process, (hf_memory_row){(hf_memory_event)call->tag, 0, hf_message_number(usage, "rss"),
                                     hf_message_number(usage, "heapTotal"),
                                     hf_message_number(usage, "heapUsed"),
                                     hf_message_number(usage, "external")});
}

void hf_log_memory(hf_process *process, hf_memory_event event)
{
    hf_thread *main = process->threads.items[0];
    bool is_local = process->vitals.start_ticks != 0;
    bool is_sample = event == HF_MEMORY_SAMPLE;
    bool can_probe = !main->awaits_reading || (!is_sample && !hf_thread_is_blocked(main));
    if (can_probe && !(is_sample && is_local) &&
        probe(process, hf_probe_params("measure()"), on_memory, event)) {
        main->owes_end_row |= event == HF_MEMORY_SNAPSHOT_END;
        return;
    }

    /* A direct read leaves the heap as it was. */
    bool is_fresh =
        (main->has_baseline || (process->direct && main->heap_bytes)) && !main->awaits_reading;
    if (is_local)
        add_row(process, (hf_memory_row){event, 0, hf_pid_vitals((int)process->id).rss_bytes,
                                         is_fresh ? main->heap_bytes : -1,
                                         is_fresh ? main->used_bytes : -1, -1});
}

/* Visits */

static void on_visits(const hf_rpc *call, hf_text reply)
{
    hf_process *process = probed_process(call);
    process->is_server = hf_message_number(reply, HF_VALUE ".servers") > 0;
    process->visits += HF_MAX(hf_message_number(reply, HF_VALUE ".visits"), 0);
}

void hf_count_visits(hf_process *process)
{
    if (probe(process, hf_probe_params("takeVisits()"), on_visits, 0) ||
        !process->vitals.start_ticks)
        return;
    /* Linux lists a connection for a minute after it has closed. */
    hf_tcp_sockets sockets = hf_pid_sockets((int)process->id);
    for (size_t i = 0; i < sockets.count; i++) {
        uint16_t port = sockets.items[i].port;
        if (!sockets.items[i].is_its_own || port == INSPECTOR_PORT)
            continue;
        process->is_server = true;
        for (size_t j = 0; j < sockets.count; j++)
            process->visits += !sockets.items[j].listens && (sockets.items[j].port == port ||
                                                             sockets.items[j].remote_port == port);
    }
    hf_free(sockets.items);
}

/* Reading regularly */

/* False once it has gone. */
static bool read_vitals(hf_process *process)
{
    hf_vitals now = hf_pid_vitals((int)process->id);
    if (now.start_ticks != process->vitals.start_ticks)
        return false;
    process->vitals = now;
    process->oom_kills = hf_oom_kill_count();
    if (process->earlier_starved_seconds < 0)
        process->earlier_starved_seconds = now.starved_seconds;
    return true;
}

void hf_process_read(hf_process *process)
{
    const hf_record_plan *plan = process->family->plan;
    if (hf_now_seconds() < process->next_reading_seconds)
        return;
    /* Readings miss what is collected between them, so rare ones would see a start's end late. */
    bool is_starting = plan->mode == HF_RECORD_DIAGNOSIS && !plan->is_endless &&
                       process->has_agent && process->threads.count &&
                       !hf_thread_has_started(process->threads.items[0]);
    bool is_close = is_starting || process->is_filling || plan->near_heap_limit ||
                    plan->mode == HF_RECORD_PROFILE;
    process->next_reading_seconds = hf_now_seconds() + (is_close           ? close_reading_seconds
                                                        : plan->is_endless ? rare_reading_seconds
                                                                           : usual_reading_seconds);
    if (process->vitals.start_ticks && !read_vitals(process) && !process->is_connected)
        hf_process_end(process);
    if (process->has_ended || process->has_left || !process->threads.count || process->on_event)
        return;
    if (!process->is_connected && process->direct)
        read_directly(process);
    if (hf_takes_series(plan) && plan->capture != HF_CAPTURE_SAMPLING)
        hf_log_memory(process, HF_MEMORY_SAMPLE);
    for (size_t i = 0; i < process->threads.count; i++)
        hf_thread_read(process->threads.items[i]);
}

/* What the readings show */

/* For how long it has given no answer, not counting its waits for a CPU. */
static double silence_seconds(const hf_thread *thread)
{
    return hf_now_seconds() - thread->heard_seconds -
           (starved_seconds(thread->process) - thread->heard_starved_seconds);
}

bool hf_thread_is_blocked(const hf_thread *thread)
{
    return !thread->has_ended && !thread->file.path &&
           silence_seconds(thread) >= blocked_after_seconds;
}

bool hf_thread_awaits_process(const hf_thread *thread)
{
    const hf_process_family *family = thread->process->family;
    for (size_t i = 0; i < family->processes.count; i++) {
        const hf_process *other = family->processes.items[i];
        if (other != thread->process && !other->has_ended &&
            other->born_seconds >= thread->heard_seconds)
            return true;
    }
    return false;
}

bool hf_thread_has_started(const hf_thread *thread)
{
    double age_seconds =
        hf_now_seconds() - thread->started_seconds - starved_seconds(thread->process);
    if (thread->has_ended || age_seconds >= most_starting_seconds ||
        thread->heard_seconds - thread->heard_starved_seconds - thread->stirred_at >= quiet_seconds)
        return true;
    return age_seconds >= least_starting_seconds && thread->used_bytes > 0 &&
           thread->allocated_bytes / STARTING_TURNOVER >= thread->used_bytes;
}
