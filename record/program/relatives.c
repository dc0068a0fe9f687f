#include "record/program/relatives.h"

#include "base/phase.h"
#include "js/outline.h"
#include "record/captures/capture.h"

static const double census_seconds = 0.25;
/* Between fork and exec, a child looks like its parent, and Node then takes a moment to start. */
static const double settling_seconds = 0.75;
/* How long a process that has the preload may take to connect, even on a busy machine. */
static const double calling_seconds = 8;

void hf_add_relative(hf_recorder *recorder, int pid)
{
    for (size_t i = 0; i < recorder->relatives.count; i++)
        if (recorder->relatives.items[i].pid == pid)
            return;
    hf_relative relative = {pid, .start_ticks = hf_pid_vitals(pid).start_ticks};
    if (relative.start_ticks)
        HF_PUSH(&recorder->relatives, relative);
}

void hf_take_census(hf_recorder *recorder)
{
    for (size_t i = 0; i < recorder->relatives.count;) {
        hf_relative *relative = &recorder->relatives.items[i];
        if (hf_pid_vitals(relative->pid).start_ticks != relative->start_ticks) {
            *relative = recorder->relatives.items[--recorder->relatives.count];
            continue;
        }
        hf_indexes children = {0};
        hf_pid_add_children(&children, relative->pid);
        for (size_t j = 0; j < children.count; j++)
            hf_add_relative(recorder, (int)children.items[j]);
        hf_free(children.items);
        i++;
    }
}

/* The script on Node's command line. Code that is given there may hold secrets, and has no name. */
static hf_text script_among(hf_text words)
{
    static const char with_values[] =
        " -r --require --import --loader --experimental-loader --env-file -C --conditions ";
    (void)hf_text_split(&words, '\n');
    while (hf_text_starts(words, "-")) {
        hf_text value = hf_text_split(&words, '\n');
        hf_text option = hf_text_split(&value, '=');
        if (hf_is_listed(option, " - -e -p -pe --eval --print "))
            return hf_text_of("");
        if (!value.length && hf_is_listed(option, with_values))
            (void)hf_text_split(&words, '\n');
    }
    return hf_text_split(&words, '\n');
}

hf_status hf_enter_process(hf_process *process, bool has_relatives, hf_error *err)
{
    const hf_record_plan *plan = process->family->plan;
    process->vitals = hf_pid_vitals((int)process->id);
    char *command = hf_pid_words((int)process->id, "cmdline");
    hf_process_rename(process, script_among(hf_text_of(command)));
    hf_free(command);

    hf_cost unused;
    bool may_read = hf_takes_series(plan) && hf_may_read_directly(plan);
    hf_status status = may_read ? hf_direct_capture.prepare(&unused, process, err) : HF_OK;
    if (process->direct) {
        (void)hf_thread_add(process, 0);
        return HF_OK;
    }
    if (status != HF_OK && plan->capture == HF_CAPTURE_DIRECT)
        return status;
    if (status != HF_OK)
        hf_note("using V8's snapshots, since %s", err->message);
    return hf_reach_inspector(process, has_relatives, err);
}

static void adopt(hf_recorder *recorder, int pid, const char *executable)
{
    hf_process *process = hf_process_add(&recorder->family, (uint64_t)pid);
    hf_error why;
    process->vitals = hf_pid_vitals(pid);
    hf_process_rename(process, hf_text_of(executable));
    if (hf_runtime_of(executable) != HF_RUNS_NODE)
        process->unseen_because = hf_format(
            "it is not Node\nStart Deno or Electron with --inspect, and use `heapflame diagnose --inspect`.");
    else if (hf_enter_process(process, true, &why) != HF_OK)
        process->unseen_because = hf_format("%s", why.message);
    for (size_t i = 0; process->unseen_because && i < process->threads.count; i++)
        process->threads.items[i]->has_ended = true;
}

static double patience_for(const hf_recorder *recorder, int pid)
{
    char *environment = hf_pid_words(pid, "environ");
    bool has_preload = recorder->scripts.folder && strstr(environment, recorder->scripts.folder);
    hf_free(environment);
    if (has_preload)
        return calling_seconds;
    return recorder->next_census_seconds > 0 || recorder->family.is_ours ? settling_seconds : 0;
}

static void look_at(hf_recorder *recorder, hf_relative *relative)
{
    const hf_process *known = hf_family_find(&recorder->family, (uint64_t)relative->pid);
    char *executable = hf_pid_executable(relative->pid);
    bool is_missing =
        executable && hf_runtime_of(executable) != HF_RUNS_OTHER &&
        !(known && (!known->has_ended || known->vitals.start_ticks == relative->start_ticks)) &&
        !(recorder->scripts.folder && hf_scripts_know_launcher(&recorder->scripts, relative->pid));
    if (!is_missing)
        relative->noticed_seconds = 0;
    else if (relative->noticed_seconds == 0)
        relative->noticed_seconds = hf_now_seconds();
    if (is_missing &&
        hf_now_seconds() - relative->noticed_seconds >= patience_for(recorder, relative->pid)) {
        adopt(recorder, relative->pid, executable);
        relative->noticed_seconds = 0;
    }
    hf_free(executable);
}

void hf_follow_relatives(hf_recorder *recorder)
{
    if (hf_now_seconds() < recorder->next_census_seconds || recorder->family.is_closing)
        return;
    /* A daemon leaves the tree, but its agent has told us of it. */
    for (size_t i = 0; i < recorder->family.processes.count; i++) {
        const hf_process *process = recorder->family.processes.items[i];
        if (process->has_agent && process->is_connected &&
            hf_system_peer(process->link.inspector.carrier.connection.socket))
            hf_add_relative(recorder, (int)process->id);
    }
    hf_take_census(recorder);
    for (size_t i = 0; i < recorder->relatives.count && !hf_interrupts_so_far().count; i++)
        look_at(recorder, &recorder->relatives.items[i]);
    recorder->next_census_seconds = hf_now_seconds() + census_seconds;
}

bool hf_awaits_relative(const hf_recorder *recorder)
{
    for (size_t i = 0; i < recorder->relatives.count; i++)
        if (recorder->relatives.items[i].noticed_seconds > 0)
            return true;
    return false;
}
