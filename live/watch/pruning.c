#include "live/watch/pruning.h"

/* One that still runs would be taken for a newcomer. */
static bool is_process_gone(const hf_process *process, double before_seconds)
{
    uint64_t start_ticks = process->vitals.start_ticks;
    return process->has_ended && process->ended_seconds < before_seconds &&
           process != process->family->processes.items[0] &&
           !(start_ticks && hf_pid_vitals((int)process->id).start_ticks == start_ticks);
}

static bool is_worker_gone(const hf_thread *thread, double before_seconds)
{
    const hf_inspector *inspector = &thread->process->link.inspector;
    for (size_t i = 0; i < inspector->unanswered.count; i++)
        if (inspector->unanswered.items[i].context == thread ||
            (thread->session && inspector->unanswered.items[i].worker == thread->session))
            return false;
    return thread->id && thread->has_ended && thread->heard_seconds < before_seconds;
}

static void remove_thread(hf_threads *threads, const hf_thread *thread)
{
    size_t count = 0;
    for (size_t i = 0; i < threads->count; i++)
        if (threads->items[i] != thread)
            threads->items[count++] = threads->items[i];
    threads->count = count;
}

void hf_prune_family(hf_process_family *family, double before_seconds)
{
    hf_process_family gone = {0};
    size_t count = 0;
    for (size_t i = 0; i < family->processes.count; i++) {
        hf_process *process = family->processes.items[i];
        bool is_gone = is_process_gone(process, before_seconds);
        for (size_t j = process->threads.count; j-- > 0;) {
            hf_thread *thread = process->threads.items[j];
            if (!is_gone && !is_worker_gone(thread, before_seconds))
                continue;
            HF_PUSH(&gone.threads, thread);
            remove_thread(&process->threads, thread);
            remove_thread(&family->threads, thread);
        }
        if (is_gone)
            HF_PUSH(&gone.processes, process);
        else
            family->processes.items[count++] = process;
    }
    family->processes.count = count;
    hf_process_family_clear(&gone);
}
