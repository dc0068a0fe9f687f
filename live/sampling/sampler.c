#include "live/sampling/sampler.h"

#include "base/outfile.h"
#include "base/phase.h"
#include "inspector/message.h"
#include "record/captures/capture.h"
#include "record/process/readings.h"
#include "record/process/signs.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#define PROFILE_METHOD "HeapProfiler.getSamplingProfile"

enum { MOST_ENDED = 3 };

/* Polls take turns, so that a cluster never stands still as a whole. None waits for longer. */
static const double turn_seconds = 2;
/* A poll is recent for this share of its age. */
static const double recent_share = 1.0 / 8;

/* Polling */

static void on_profile(const hf_rpc *call, hf_text reply)
{
    hf_sampled_source *source = call->context;
    double now_seconds = hf_now_seconds();
    source->reply.pause_seconds = now_seconds - source->asked_seconds;
    source->reply.mark.time_ms = (int64_t)((now_seconds - source->started_seconds) * 1000);
    hf_sink_write(hf_sink_reset(&source->profile), hf_message_part(reply, "result.profile"));
    hf_free(source->refusal);
    source->refusal = source->profile.length ? NULL : hf_message_string(reply, "error.message");
}

static int64_t size_in(hf_text message, const char *path)
{
    return HF_MAX(hf_message_number(message, path), 0);
}

static void on_heap(const hf_rpc *call, hf_text reply)
{
    hf_sampled_source *source = call->context;
    hf_mark *mark = &source->reply.mark;
    mark->allocated_bytes = source->thread->allocated_bytes;
    mark->heap_bytes = source->thread->used_bytes = size_in(reply, "result.usedSize");
    /* In a browser, these are its Buffers and its DOM. Node's own figure replaces them. */
    mark->external_bytes =
        size_in(reply, "result.backingStorageSize") + size_in(reply, "result.embedderHeapUsedSize");
    source->is_answered = call->tag;
}

static void on_memory(const hf_rpc *call, hf_text reply)
{
    hf_sampled_source *source = call->context;
    hf_mark *mark = &source->reply.mark;
    hf_text usage = hf_message_part(reply, HF_VALUE);
    source->is_answered = true;
    if (!usage.length)
        return;
    mark->external_bytes = size_in(usage, "external");
    mark->rss_bytes = size_in(usage, "rss");
    source->log.run.room_bytes = size_in(usage, "room");
    hf_thread *thread = source->thread;
    if (thread->id)
        return;
    int64_t resident_bytes = size_in(usage, "heapResident");
    int64_t heap_bytes = resident_bytes ? resident_bytes : size_in(usage, "heapTotal");
    const hf_threads *threads = &thread->process->threads;
    for (size_t i = 1; i < threads->count; i++)
        heap_bytes += threads->items[i]->has_ended ? 0 : threads->items[i]->heap_bytes;
    mark->native_bytes = HF_MAX(mark->rss_bytes - heap_bytes - mark->external_bytes, 0);
    if (thread->process->vitals.start_ticks)
        mark->outside = hf_read_outside(thread->process);
    mark->outside.heap_bytes = heap_bytes;
}

/* The sizes are asked for right behind the profile, so they are of a heap without garbage. */
static void ask(hf_sampled_source *source)
{
    hf_thread *thread = source->thread;
    bool is_tab = thread->process->link.is_tab;
    char *params = hf_probe_params("measureForPoll()");
    const hf_rpc calls[] = {
        {PROFILE_METHOD, .on_reply = on_profile, .context = source},
        {"Runtime.getHeapUsage", .on_reply = on_heap, .context = source, .tag = is_tab},
        {"Runtime.evaluate", params, .on_reply = on_memory, .context = source},
    };
    source->asked_seconds = hf_now_seconds();
    (void)hf_thread_call(thread, calls[0]);
    (void)hf_thread_call(thread, calls[1]);
    if (!is_tab)
        (void)hf_thread_call(thread, calls[2]);
    hf_free(params);
}

static void take_in(hf_sampled_source *source, const hf_sampling_plan *plan)
{
    hf_error why;
    source->reply.profile = hf_sink_contents(&source->profile);
    if (source->profile.length && source->reply.mark.heap_bytes) {
        source->has_news = hf_poll_log_add(&source->log, source->reply, plan, &why) == HF_OK;
        source->refusal = source->has_news ? NULL : hf_format("%s", why.message);
    }
    hf_sink_free(&source->profile);
    source->profile = (hf_sink){0};
    source->reply = (hf_poll_reply){0};
    source->is_answered = false;
    source->asked_seconds = 0;
    source->due_seconds = hf_now_seconds() + hf_poll_gap_seconds(&source->log, plan);
}

static void poll_what_is_due(hf_sampler *sampler, bool was_running)
{
    double now_seconds = hf_now_seconds();
    hf_sampled_source *next = NULL;
    for (size_t i = 0; i < sampler->sources.count; i++) {
        hf_sampled_source *source = sampler->sources.items[i];
        if (!source->thread || source->asked_seconds > 0) {
            if (source->thread && now_seconds - source->asked_seconds < turn_seconds)
                return;
            continue;
        }
        if (!source->is_sampling ||
            (!was_running && !source->log.polls.count && !hf_thread_has_started(source->thread)))
            continue;
        if (!source->refusal && hf_wants_last_look(&source->log, source->thread->used_bytes)) {
            source->reply.filled_bytes = source->thread->used_bytes;
            source->due_seconds = 0;
        }
        if (source->due_seconds <= (next ? next->due_seconds : now_seconds))
            next = source;
    }
    if (next)
        ask(next);
}

/* Threads that come and go */

static hf_sampled_source *source_of(const hf_sampler *sampler, const hf_thread *thread)
{
    for (size_t i = 0; i < sampler->sources.count; i++)
        if (sampler->sources.items[i]->thread == thread)
            return sampler->sources.items[i];
    return NULL;
}

/* V8 has one sampler for each thread, and we would stop the program's own when we leave. */
static void start_unless_taken(const hf_rpc *call, hf_text reply)
{
    hf_sampled_source *source = call->context;
    hf_process *process = source->thread->process;
    if (hf_message_part(reply, "result.profile").length) {
        hf_free(process->unseen_because);
        process->unseen_because =
            hf_format("something else samples its heap, and V8 has only one sampler\nTurn off that "
                      "heap profiler, or use `heapflame diagnose --capture direct`.");
        return;
    }
    char *params = hf_format("{\"samplingInterval\":%" PRId64 "}", call->tag);
    source->is_sampling =
        reply.length &&
        hf_thread_call(source->thread, (hf_rpc){"HeapProfiler.startSampling", .params = params});
    hf_free(params);
}

static void start(hf_sampler *sampler, hf_thread *thread)
{
    hf_process *process = thread->process;
    hf_cost unused;
    hf_error why;
    if (hf_sampling_capture.prepare(&unused, process, &why) != HF_OK) {
        process->unseen_because = hf_format("%s", why.message);
        return;
    }
    hf_sampled_source *source = HF_NEW_ZEROED(hf_sampled_source, 1);
    if (!hf_thread_call(thread, (hf_rpc){PROFILE_METHOD, .on_reply = start_unless_taken,
                                         .context = source, .tag = sampler->plan.interval_bytes})) {
        hf_free(source);
        return;
    }
    *source =
        (hf_sampled_source){thread, ++sampler->last_number, .started_seconds = hf_now_seconds()};
    source->log.run = (hf_sampling_run){
        hf_format("%lld-%d-%u", (long long)time(NULL), (int)getpid(), source->number),
        hf_thread_name(thread),
        .heap_limit_bytes = thread->id ? 0 : HF_MAX(process->heap_limit_bytes, 0)};
    source->due_seconds =
        source->started_seconds + hf_poll_gap_seconds(&source->log, &sampler->plan);
    HF_PUSH(&sampler->sources, source);
}

static void detach(hf_sampled_source *source)
{
    if (source->thread)
        hf_inspector_forget(&source->thread->process->link.inspector, source);
    source->thread = NULL;
}

static void source_free(hf_sampled_source *source)
{
    hf_poll_log_clear(&source->log);
    hf_sink_free(&source->profile);
    hf_free(source->refusal);
    hf_free(source);
}

/* Growth is remembered until a later thread has been watched for as long, as after a fix. */
static bool is_superseded(const hf_sampler *sampler, size_t index)
{
    const hf_poll_log *log = &sampler->sources.items[index]->log;
    bool is_clean = log->survivors.verdict == HF_SERIES_CLEAN;
    size_t later_ended = 0;
    for (size_t i = 0; i < sampler->sources.count; i++) {
        const hf_sampled_source *other = sampler->sources.items[i];
        if (other->thread && other->log.has_verdict &&
            (is_clean ||
             (i > index && hf_poll_log_seconds(&other->log) > hf_poll_log_seconds(log))))
            return true;
        later_ended += i > index && !other->thread && other->log.has_verdict &&
                       other->log.survivors.verdict >= log->survivors.verdict;
    }
    return !log->has_verdict || later_ended >= MOST_ENDED;
}

void hf_sampler_step(hf_sampler *sampler, hf_recorder *recorder)
{
    for (size_t i = sampler->sources.count; i-- > 0;) {
        hf_sampled_source **sources = sampler->sources.items;
        if (sources[i]->is_answered)
            take_in(sources[i], &sampler->plan);
        if (sources[i]->thread && sources[i]->thread->has_ended)
            detach(sources[i]);
        if (sources[i]->thread || !is_superseded(sampler, i))
            continue;
        source_free(sources[i]);
        for (size_t j = i + 1; j < sampler->sources.count; j++)
            sources[j - 1] = sources[j];
        sampler->sources.count--;
    }
    for (size_t i = 0; i < recorder->family.threads.count; i++) {
        hf_thread *thread = recorder->family.threads.items[i];
        bool is_there =
            !thread->has_ended && thread->leaving_seconds == 0 && !thread->process->unseen_because;
        /* Once V8 has inlined a function, samples no longer name it, so this cannot wait. */
        if (is_there && !source_of(sampler, thread))
            start(sampler, thread);
    }
    poll_what_is_due(sampler, recorder->was_running);
}

void hf_sampler_refresh(hf_sampler *sampler)
{
    for (size_t i = 0; i < sampler->sources.count; i++) {
        hf_sampled_source *source = sampler->sources.items[i];
        double polled_seconds = hf_poll_log_seconds(&source->log);
        if (source->log.polls.count >= HF_POLL_COUNT - 1 &&
            hf_now_seconds() - source->started_seconds > (1 + recent_share) * polled_seconds)
            source->due_seconds = 0;
    }
}

bool hf_sampler_awaits_poll(const hf_sampler *sampler)
{
    for (size_t i = 0; i < sampler->sources.count; i++)
        if (sampler->sources.items[i]->thread && sampler->sources.items[i]->due_seconds == 0)
            return true;
    return false;
}

void hf_sampler_detach(hf_sampler *sampler)
{
    for (size_t i = 0; i < sampler->sources.count; i++) {
        detach(sampler->sources.items[i]);
        sampler->sources.items[i]->is_answered = false;
    }
}

void hf_sampler_clear(hf_sampler *sampler)
{
    for (size_t i = 0; i < sampler->sources.count; i++)
        source_free(sampler->sources.items[i]);
    hf_free(sampler->sources.items);
    hf_ignore_list_clear(&sampler->plan.judging.ignore);
    *sampler = (hf_sampler){0};
}

/* What it has found */

bool hf_is_out_of_reach(const hf_process_family *family)
{
    for (size_t i = 0; i < family->processes.count; i++)
        if (!family->processes.items[i]->unseen_because)
            return false;
    return !family->is_ours; /* whose command may still start another */
}

hf_sampled_source *hf_sampler_worst(const hf_sampler *sampler)
{
    hf_sampled_source *worst = NULL;
    for (size_t i = 0; i < sampler->sources.count; i++) {
        hf_sampled_source *source = sampler->sources.items[i];
        if (source->log.has_verdict &&
            (!worst || source->log.survivors.verdict > worst->log.survivors.verdict))
            worst = source;
    }
    return worst;
}

bool hf_sampler_is_sure(const hf_sampler *sampler)
{
    const hf_sampled_source *worst = hf_sampler_worst(sampler);
    if (!worst || worst->log.survivors.verdict != HF_SERIES_CLEAN)
        return worst && hf_poll_log_is_sure(&worst->log, &sampler->plan);
    bool has_worked = false;
    for (size_t i = 0; i < sampler->sources.count; i++) {
        const hf_poll_log *log = &sampler->sources.items[i]->log;
        bool is_latecomer = hf_poll_log_seconds(log) < worst->log.survivors.seconds;
        if (log->has_verdict && !hf_poll_log_is_sure(log, &sampler->plan) &&
            !(is_latecomer && log->survivors.is_settled))
            return false;
        has_worked |= log->has_verdict && !hf_sampled_heap_is_idle(&log->survivors);
    }
    return has_worked;
}

hf_status hf_sampler_check(const hf_sampler *sampler, const hf_process_family *family,
                           double staying_seconds, hf_error *err)
{
    for (size_t i = 0; i < family->threads.count; i++) {
        const hf_thread *thread = family->threads.items[i];
        const hf_sampled_source *source = source_of(sampler, thread);
        if (thread->has_ended || thread->process->unseen_because ||
            (source && source->log.has_verdict) ||
            hf_now_seconds() - thread->started_seconds < staying_seconds ||
            hf_thread_awaits_process(thread))
            continue;
        const char *cause = hf_thread_is_blocked(thread) ? "it was blocked in native code"
                                                         : "it needs more time than it had";
        char *name = hf_thread_name(thread);
        hf_error_set(err, HF_IO, HF_NO_OFFSET, "%s, gave fewer than three profiles: %s", name,
                     source && source->refusal && source->refusal[0] ? source->refusal : cause);
        hf_free(name);
        return HF_IO;
    }
    return HF_OK;
}

static hf_status replace_file(const char *path, const char *text, hf_error *err)
{
    hf_outfile file;
    hf_status status = hf_outfile_open_private(&file, path, err);
    if (status != HF_OK)
        return status;
    hf_sink_puts(&file.sink, text);
    return hf_outfile_close(&file, HF_OK, err);
}

static bool is_among(const hf_names *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return true;
    return false;
}

hf_status hf_sampler_save(hf_names *paths, const hf_sampler *sampler, const char *folder,
                          hf_error *err)
{
    hf_names saved = {0};
    hf_status status = HF_OK;
    for (size_t i = 0; i < sampler->sources.count; i++) {
        const hf_sampled_source *source = sampler->sources.items[i];
        /* A poll's name has its time, so the files are a series whenever we are killed. */
        for (size_t j = 0; source->log.has_verdict && j < HF_POLL_COUNT; j++) {
            hf_kept_poll poll = source->log.polls.items[source->log.window[j]];
            HF_PUSH(&saved, hf_format("%s/thread%u.%" PRId64 "ms.heapprofile", folder,
                                      source->number, poll.time_ms));
            if (status == HF_OK && access(HF_LAST(&saved), F_OK) != 0)
                status = replace_file(HF_LAST(&saved), poll.text, err);
        }
    }
    for (size_t i = 0; i < paths->count; i++)
        if (!is_among(&saved, paths->items[i]))
            (void)unlink(paths->items[i]);
    hf_names_clear(paths);
    *paths = saved;
    return status;
}
