#include "record/subject.h"

#include "base/phase.h"
#include "record/attach.h"
#include "record/launch.h"
#include "record/staging.h"

#include <inttypes.h>
#include <unistd.h>

#define MEMORY_LOG_HEAD                                                                            \
    "heapflame-memory,1\n"                                                                         \
    "time_ms,event,rss_bytes,heap_total_bytes,heap_used_bytes,external_bytes\n"

/* Samples thin out to this many for each doubling of the time, so a long record stays small. */
enum { SAMPLES_PER_DOUBLING = 1000 };
enum { RSS_STEP_BYTES = 4000000 };

/* Longer than most garbage collections. */
static const double blocked_after_seconds = 3;

hf_status hf_subject_open(hf_subject *out, const hf_whereabouts *whereabouts,
                          const hf_record_plan *plan, const char *staging, hf_warnings *warnings,
                          hf_error *err)
{
    *out = (hf_subject){plan, staging, .warnings = warnings};
    return whereabouts->command ? hf_launch(out, whereabouts->command, err)
                                : hf_attach(out, whereabouts, err);
}

hf_status hf_subject_close(hf_subject *subject, hf_status status, hf_error *err)
{
    if (subject->methods)
        status = subject->methods->finish(subject, status, err);
    subject->methods = NULL;
    return status;
}

void hf_subject_clear(hf_subject *subject)
{
    for (size_t i = 0; i < subject->threads.count; i++) {
        hf_free(subject->threads.items[i].script);
        hf_sink_free(&subject->threads.items[i].memory_log);
    }
    hf_free(subject->threads.items);
    hf_free(subject->problem);
    hf_sink_free(&subject->trace);
    *subject = (hf_subject){0};
}

hf_status hf_subject_step(hf_subject *subject, hf_error *err)
{
    return subject->methods->step(subject, err);
}

hf_status hf_subject_check_reach(const hf_subject *subject, hf_error *err)
{
    if (subject->threads.count || subject->problem)
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "nothing was recorded: the command ran no Node program that heapflame could "
                   "reach\nFor a container, sudo, --permission, Deno or a browser, use --inspect.");
}

static const char *cause_of_miss(const hf_subject *subject, const hf_thread *thread)
{
    if (thread->is_silent)
        return "it was blocked in native code, such as execSync";
    return subject->problem ? subject->problem : "it did not answer";
}

hf_status hf_subject_check_misses(const hf_subject *subject, size_t needed, hf_error *err)
{
    for (size_t i = 0; i < subject->threads.count; i++) {
        const hf_thread *thread = &subject->threads.items[i];
        if (!thread->missed_snapshot || thread->snapshot_count >= needed)
            continue;
        char *name = hf_thread_describe(thread);
        hf_error_set(err, HF_IO, HF_NO_OFFSET, "there is no verdict: %s missed a snapshot: %s",
                     name, cause_of_miss(subject, thread));
        hf_free(name);
        return HF_IO;
    }
    return HF_OK;
}

void hf_subject_note_problem(hf_subject *subject, hf_text problem)
{
    hf_free(subject->problem);
    subject->problem = hf_text_copy(problem);
    hf_warn(subject->warnings, "while recording: %s", subject->problem);
}

bool hf_subject_goes_on(const hf_subject *subject)
{
    return !subject->has_ended && hf_interrupts_so_far().count == 0;
}

bool hf_subject_has_threads(const hf_subject *subject)
{
    for (size_t i = 0; i < subject->threads.count; i++)
        if (!subject->threads.items[i].has_ended)
            return true;
    return false;
}

bool hf_subject_is_blocked(const hf_subject *subject)
{
    for (size_t i = 0; i < subject->threads.count; i++)
        if (!subject->threads.items[i].has_ended &&
            hf_thread_is_blocked(&subject->threads.items[i]) &&
            !hf_thread_awaits_process(subject, &subject->threads.items[i]))
            return true;
    return false;
}

char *hf_subject_snapshot_path(const hf_subject *subject, const hf_thread *thread, uint32_t round)
{
    hf_staged_name name = {thread->process, thread->id, round, HF_STAGED_SNAPSHOT};
    return hf_staged_path(subject->staging, name);
}

bool hf_subject_has_snapshot(const hf_subject *subject, const hf_thread *thread, uint32_t round)
{
    char *path = hf_subject_snapshot_path(subject, thread, round);
    bool is_there = access(path, F_OK) == 0;
    hf_free(path);
    return is_there;
}

void hf_subject_discard(const hf_subject *subject, hf_thread *thread, uint32_t round)
{
    char *path = hf_subject_snapshot_path(subject, thread, round);
    if (unlink(path) == 0 && thread->snapshot_count)
        thread->snapshot_count--;
    hf_free(path);
}

static void check_snapshot(hf_subject *subject, hf_thread *thread)
{
    thread->is_wanted = hf_subject_has_snapshot(subject, thread, subject->snapshot_rounds);
    if (thread->is_wanted) {
        thread->snapshot_count++;
        thread->used_bytes = -1;
    } else if (!thread->has_ended && hf_subject_goes_on(subject)) {
        thread->missed_snapshot = true;
        char *who = hf_thread_describe(thread);
        hf_warn(subject->warnings, "%s missed a snapshot: %s", who, cause_of_miss(subject, thread));
        hf_free(who);
    }
}

hf_status hf_subject_snapshot(hf_subject *subject, hf_error *err)
{
    for (size_t i = 0; i < subject->threads.count; i++)
        subject->threads.items[i].is_wanted = !subject->threads.items[i].has_ended;
    hf_status status = subject->methods->snapshot(subject, ++subject->snapshot_rounds, err);
    for (size_t i = 0; status == HF_OK && i < subject->threads.count; i++)
        if (subject->threads.items[i].is_wanted)
            check_snapshot(subject, &subject->threads.items[i]);
    return status;
}

char *hf_thread_describe(const hf_thread *thread)
{
    hf_sink name = {0};
    if (thread->id)
        hf_sink_printf(&name, "worker %" PRIu64 " of ", thread->id);
    hf_sink_puts(&name, thread->script);
    if (thread->process)
        hf_sink_printf(&name, ", process %" PRIu64, thread->process);
    return hf_sink_take(&name);
}

bool hf_thread_is_blocked(const hf_thread *thread)
{
    return hf_now_seconds() - thread->heard_seconds >= blocked_after_seconds;
}

bool hf_thread_awaits_process(const hf_subject *subject, const hf_thread *thread)
{
    for (size_t i = 0; i < subject->threads.count; i++) {
        const hf_thread *other = &subject->threads.items[i];
        if (other->process != thread->process && other->id == 0 && !other->has_ended &&
            other->started_seconds >= thread->heard_seconds)
            return true;
    }
    return false;
}

hf_thread *hf_subject_find(const hf_subject *subject, uint64_t process, uint64_t id)
{
    for (size_t i = subject->threads.count; i-- > 0;)
        if (subject->threads.items[i].process == process && subject->threads.items[i].id == id)
            return &subject->threads.items[i];
    return NULL;
}

hf_thread *hf_subject_add(hf_subject *subject, uint64_t process, uint64_t id, hf_text script)
{
    hf_thread thread = {process, id, hf_text_copy(script), hf_now_seconds(), .used_bytes = -1};
    thread.heard_seconds = thread.started_seconds;
    HF_PUSH(&subject->threads, thread);
    return &HF_LAST(&subject->threads);
}

void hf_thread_note_heap(hf_thread *thread, int64_t used_bytes, int64_t heap_bytes)
{
    if (thread->used_bytes >= 0 && used_bytes > thread->used_bytes)
        thread->allocated_bytes += used_bytes - thread->used_bytes;
    thread->used_bytes = used_bytes;
    thread->heap_bytes = heap_bytes;
    thread->heard_seconds = hf_now_seconds();
    thread->is_silent = false;
}

/* A program may fill native memory and hardly touch its heap. Our own readings move RSS a little.
 */
static void note_rss(hf_thread *thread, uint64_t rss_bytes, bool is_sample)
{
    bool counts = is_sample && thread->highest_rss_bytes;
    if (counts && rss_bytes < thread->highest_rss_bytes + RSS_STEP_BYTES)
        return;
    thread->allocated_bytes += counts ? RSS_STEP_BYTES : 0;
    thread->highest_rss_bytes = rss_bytes;
}

void hf_thread_note_memory(hf_thread *thread, hf_text row)
{
    hf_text rest = row;
    uint64_t time_ms = 0;
    uint64_t rss_bytes = 0;
    bool has_time = hf_text_to_u64(&time_ms, hf_text_split(&rest, ','), 10);
    bool is_sample = hf_text_is(hf_text_split(&rest, ','), "sample");
    if (!has_time || !hf_text_to_u64(&rss_bytes, hf_text_split(&rest, ','), 10))
        return;
    note_rss(thread, rss_bytes, is_sample);
    if (is_sample && time_ms < thread->next_sample_ms)
        return;
    uint64_t watched_ms = (uint64_t)((hf_now_seconds() - thread->started_seconds) * 1000);
    thread->next_sample_ms = time_ms + watched_ms / SAMPLES_PER_DOUBLING;
    if (!thread->memory_log.length)
        hf_sink_puts(&thread->memory_log, MEMORY_LOG_HEAD);
    hf_sink_write(&thread->memory_log, row);
    hf_sink_putc(&thread->memory_log, '\n');
}

void hf_subject_hear(hf_subject *subject, hf_text verb, hf_text rest)
{
    if (hf_text_is(verb, "problem"))
        hf_subject_note_problem(subject, rest);
    if (hf_text_is(verb, "traced"))
        hf_sink_write(hf_sink_reset(&subject->trace), rest);
}
