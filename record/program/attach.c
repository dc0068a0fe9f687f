#include "record/program/attach.h"

#include "base/phase.h"
#include "record/process/events.h"
#include "record/program/relatives.h"

#include <errno.h>
#include <unistd.h>

static hf_status check_node(int pid, hf_error *err)
{
    char *executable = hf_pid_executable(pid);
    int reason = errno;
    hf_status status = HF_OK;
    if (executable && hf_runtime_of(executable) != HF_RUNS_NODE)
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                         "process %d is not Node: it runs %s\nIf it started Node, `pgrep -P %d` "
                         "lists its children.",
                         pid, executable, pid);
    else if (!executable && access("/proc/self/exe", F_OK) != 0)
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                         "--pid needs Linux\nOpen the inspector with `node -e "
                         "\"process._debugProcess(%d)\"`, and use --inspect 9229.",
                         pid);
    else if (!executable && reason == ENOENT)
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET, "there is no process %d", pid);
    else if (!executable)
        status =
            hf_fail(err, HF_IO, HF_NO_OFFSET,
                    "cannot look at process %d: %s\nRun heapflame as the user that it belongs to.",
                    pid, strerror(reason));
    hf_free(executable);
    return status;
}

/* Children first: a cluster's primary has its workers open their inspectors when it opens its own.
 */
static hf_status attach_by_pid(hf_recorder *recorder, hf_process *process, hf_error *err)
{
    hf_status status = check_node((int)process->id, err);
    if (status != HF_OK)
        return status;
    hf_add_relative(recorder, (int)process->id);
    hf_follow_relatives(recorder);
    return hf_enter_process(process, recorder->family.processes.count > 1, err);
}

static hf_status attach_by_address(hf_recorder *recorder, hf_process *process,
                                   const hf_whereabouts *whereabouts, hf_error *err)
{
    hf_link *link = &process->link;
    double timeout_seconds = recorder->family.plan->timeout_seconds;
    hf_status status =
        whereabouts->opens_tab
            ? hf_link_to_new_tab(link, recorder->address, timeout_seconds, err)
            : hf_link_to_address(link, recorder->address, whereabouts->tab, timeout_seconds, err);
    if (status != HF_OK)
        return status;
    const char *title =
        link->debuggee.title && link->debuggee.title[0] ? link->debuggee.title : "the target";
    hf_process_rename(process, hf_text_of(title));
    if ((status = hf_process_greet(process, err)) != HF_OK)
        hf_error_in(err, recorder->address);
    return status;
}

hf_status hf_attach(hf_recorder *recorder, const hf_whereabouts *whereabouts, hf_error *err)
{
    const hf_record_plan *plan = recorder->family.plan;
    hf_process *process = hf_process_add(&recorder->family, (uint64_t)whereabouts->process);
    recorder->address = whereabouts->inspector;
    hf_status status = recorder->address ? attach_by_address(recorder, process, whereabouts, err)
                                         : attach_by_pid(recorder, process, err);
    if (status == HF_OK && plan->near_heap_limit && process->heap_limit_bytes <= 0)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "the program does not tell its heap limit\nUse --snapshots instead.");
    recorder->was_running = !process->is_unstarted;
    if (status == HF_OK && !whereabouts->opens_tab)
        hf_note("%s in %s; Ctrl-C ends that and leaves it running", hf_record_activity(plan),
                process->script);
    return status;
}
