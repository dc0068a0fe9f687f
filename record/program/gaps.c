#include "record/program/gaps.h"

#include "base/units.h"

#include <signal.h>

/* The last reading of a heap that runs out may be a quarter of a second old. */
static const double nearly_full = 0.7;
/*
 * A process that fails sooner than this, or is out of reach for less time, is taken for a tool that
 * the program ran.
 */
static const double lasting_seconds = 2;

typedef enum { NO_DEATH, FULL_HEAP, NO_MEMORY, CRASH } death;

static death death_of(const hf_thread *thread)
{
    const hf_process *process = thread->process;
    if (thread->ran_out_of_memory)
        return FULL_HEAP;
    if (thread->id || !process->has_ended || process->has_left)
        return NO_DEATH;
    int number = process->ending.signal;
    bool is_full = process->heap_limit_bytes > 0 &&
                   (double)thread->used_bytes >= nearly_full * (double)process->heap_limit_bytes;
    if (is_full && (!number || number == SIGABRT || number == SIGTRAP))
        return FULL_HEAP;
    if (process->was_killed_for_memory && (!number || number == SIGKILL))
        return NO_MEMORY;
    bool has_crashed = number == SIGABRT || number == SIGSEGV || number == SIGBUS ||
                       number == SIGILL || number == SIGTRAP;
    return has_crashed ? CRASH : NO_DEATH;
}

const hf_thread *hf_find_casualty(const hf_process_family *family)
{
    for (size_t i = 0; i < family->threads.count; i++)
        if (death_of(family->threads.items[i]) != NO_DEATH)
            return family->threads.items[i];
    return NULL;
}

static hf_status fail_as_dead(const hf_thread *thread, hf_error *err)
{
    const hf_process *process = thread->process;
    death how = death_of(thread);
    char *name = hf_thread_name(thread);
    hf_sink text = {0};
    hf_sink_printf(&text, "%s, ", name);
    if (how == FULL_HEAP)
        hf_sink_puts(&text, "ran out of memory");
    else if (how == NO_MEMORY)
        hf_sink_printf(&text, "ran out of memory: the system killed it at an RSS of %s",
                       hf_bytes_text(process->vitals.rss_bytes).text);
    else if (process->ending.signal == SIGABRT)
        hf_sink_puts(&text, "aborted, as Node does when it runs out of memory");
    else
        hf_sink_printf(&text, "crashed (%s)", strsignal(process->ending.signal));
    hf_sink_printf(&text, " after %.0f s. Its heap was last seen at %s",
                   thread->heard_seconds - thread->started_seconds,
                   hf_bytes_text(thread->used_bytes).text);
    if (!thread->id && process->heap_limit_bytes > 0)
        hf_sink_printf(&text, ", with a limit of %s",
                       hf_bytes_text(process->heap_limit_bytes).text);
    hf_error_set(err, HF_IO, HF_NO_OFFSET, "%.*s", HF_TEXT_ARGS(hf_sink_contents(&text)));
    hf_sink_free(&text);
    hf_free(name);
    return HF_IO;
}

static hf_status check_process(const hf_process *process, hf_error *err)
{
    bool has_lasted =
        !process->has_ended || process->ended_seconds - process->born_seconds >= lasting_seconds;
    bool has_failed = process->has_left && process->ending.exit_status && !process->ending.signal;
    if (!has_lasted || !(process->unseen_because || has_failed))
        return HF_OK;
    char *name = hf_process_name(process);
    if (process->unseen_because)
        hf_error_set(err, HF_IO, HF_NO_OFFSET, "%s, could not be seen: %s", name,
                     process->unseen_because);
    else
        hf_error_set(err, HF_IO, HF_NO_OFFSET, "%s, failed with status %d", name,
                     process->ending.exit_status);
    hf_free(name);
    return HF_IO;
}

hf_status hf_check_reach(const hf_recorder *recorder, hf_error *err)
{
    const hf_process_family *family = &recorder->family;
    if (family->threads.count || family->problem)
        return HF_OK;
    for (size_t i = 0; i < family->processes.count; i++)
        if (check_process(family->processes.items[i], err) != HF_OK)
            return err->status;
    if (recorder->ending.exit_status && !hf_interrupts_so_far().count)
        return hf_fail(
            err, HF_USAGE, HF_NO_OFFSET,
            "the command failed with status %d, and ran no Node program that heapflame could reach\nCheck that it works without heapflame.",
            recorder->ending.exit_status);
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "the command ran no Node program that heapflame could reach\nFor a container, "
                   "sudo, Deno or a browser, start it with its inspector open, and use --inspect. "
                   "Under --permission, that also needs --allow-inspector.");
}

const char *hf_cause_of_miss(const hf_thread *thread)
{
    const char *problem = thread->process->family->problem;
    if (thread->is_silent)
        return "it was blocked in native code, such as execSync";
    return problem ? problem : "it did not answer";
}

hf_status hf_check_family(const hf_process_family *family, size_t needed, hf_error *err)
{
    const hf_thread *casualty = hf_find_casualty(family);
    if (casualty)
        return fail_as_dead(casualty, err);
    for (size_t i = 0; i < family->processes.count; i++)
        if (check_process(family->processes.items[i], err) != HF_OK)
            return err->status;
    for (size_t i = 0; i < family->threads.count; i++) {
        const hf_thread *thread = family->threads.items[i];
        if (!thread->missed_snapshot || thread->snapshot_count >= needed)
            continue;
        char *name = hf_thread_name(thread);
        hf_error_set(err, HF_IO, HF_NO_OFFSET, "%s missed a snapshot: %s", name,
                     hf_cause_of_miss(thread));
        hf_free(name);
        return HF_IO;
    }
    return HF_OK;
}
