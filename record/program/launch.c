#include "record/program/launch.h"

#include "base/phase.h"
#include "base/privacy.h"
#include "base/source.h"
#include "record/process/events.h"
#include "record/program/relatives.h"
#include "system/unattended.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { INTERRUPTS_BEFORE_KILLING = 3, SCRIPT_BYTES = 1 << 16 };

/* How long a program has to shut down, once it is recorded and we have told it to. */
static const double grace_seconds = 5;

/*
 * An MCP client kills its server 2 s after closing the server's input. The program must have ended
 * by then, or it would be orphaned.
 */
static const double grace_after_cancellation_seconds = 1;

/* Signals */

bool hf_is_impatient(const hf_recorder *recorder)
{
    return recorder->interrupts_handled >= INTERRUPTS_BEFORE_KILLING;
}

/* An agent knows whether its process has the signal already. Says whether there is one. */
static bool signal_by_agent(hf_process *process, int number)
{
    if (!process || !process->has_agent || !process->is_connected)
        return false;
    char *params = hf_format("{\"number\":%d}", number);
    hf_inspector_send(&process->link.inspector, (hf_rpc){"Heapflame.signal", .params = params});
    hf_free(params);
    return true;
}

/* A shell dies of a signal without passing it on, so its descendants get it from us. */
static void relay_signal(hf_recorder *recorder)
{
    int number = recorder->unrelayed_signal;
    recorder->unrelayed_signal = 0;
    for (size_t i = 0; number && i < recorder->family.processes.count; i++)
        (void)signal_by_agent(recorder->family.processes.items[i], number);
    if (number)
        hf_take_census(recorder);
    for (size_t i = 0; number && i < recorder->relatives.count; i++) {
        int pid = recorder->relatives.items[i].pid;
        const hf_process *process = hf_family_find(&recorder->family, (uint64_t)pid);
        if (number == SIGKILL || !process || !process->has_agent)
            (void)kill(pid, number);
    }
}

/* The child gets it first, so that it can stop its own children in its own way. */
static void send_signal(hf_recorder *recorder, int number)
{
    hf_take_census(recorder); /* while they are still its descendants */
    recorder->unrelayed_signal = number;
    hf_process *child = hf_family_find(&recorder->family, (uint64_t)recorder->child.id);
    if (number != SIGKILL && signal_by_agent(child, number))
        return;
    if (recorder->is_running)
        hf_system_signal(recorder->child, number);
    if (number == SIGKILL || !recorder->relatives.count) /* which would show the child's end */
        relay_signal(recorder);
}

static void handle_interrupts(hf_recorder *recorder)
{
    hf_interrupts interrupts = hf_interrupts_so_far();
    if (hf_seconds_since_cancellation() > grace_after_cancellation_seconds)
        interrupts.count = HF_MAX(interrupts.count, INTERRUPTS_BEFORE_KILLING);
    if (interrupts.count == recorder->interrupts_handled)
        return;
    recorder->interrupts_handled = interrupts.count;
    if (hf_is_impatient(recorder))
        send_signal(recorder, SIGKILL);
    else if (!interrupts.from_terminal)
        send_signal(recorder, interrupts.number);
    if (interrupts.count == INTERRUPTS_BEFORE_KILLING - 1)
        hf_note("waiting for the program to end; one more Ctrl-C kills it");
}

/* Running */

void hf_launch_step(hf_recorder *recorder)
{
    handle_interrupts(recorder);
    if (recorder->is_running && hf_system_has_ended(&recorder->ending, recorder->child)) {
        recorder->is_running = false;
        hf_process *child = hf_family_find(&recorder->family, (uint64_t)recorder->child.id);
        if (child && !recorder->family.is_closing)
            child->ending = recorder->ending;
    }
    for (int socket = 0; (socket = hf_system_accept(recorder->scripts.listener)) != HF_NO_SOCKET;)
        hf_process_accept(&recorder->family, socket);
}

static bool has_agents(const hf_process_family *family)
{
    for (size_t i = 0; i < family->processes.count; i++)
        if (family->processes.items[i]->has_agent && !family->processes.items[i]->has_ended)
            return true;
    return false;
}

/* `pm2 start` and its like end at once, and leave the program that is to be diagnosed. */
bool hf_launch_has_ended(const hf_recorder *recorder)
{
    return !recorder->is_running &&
           (recorder->family.plan->mode != HF_RECORD_DIAGNOSIS || recorder->ending.exit_status ||
            !has_agents(&recorder->family));
}

/* Stopping */

static void await_shutdown(hf_recorder *recorder, double seconds)
{
    hf_error unimportant; /* the recording is over */
    for (double end_seconds = hf_now_seconds() + seconds; hf_now_seconds() < end_seconds;) {
        hf_take_census(recorder);
        if (!recorder->is_running && !has_agents(&recorder->family) && !recorder->relatives.count)
            return;
        if (!recorder->is_running)
            relay_signal(recorder);
        (void)hf_recorder_step(recorder, HF_NO_SOCKET, &unimportant);
    }
}

static void stop(hf_recorder *recorder)
{
    bool is_planned = !hf_interrupts_so_far().count;
    if (is_planned) {
        hf_note("stopping the program");
        send_signal(recorder, SIGTERM);
    }
    handle_interrupts(recorder);
    if (!hf_is_impatient(recorder))
        await_shutdown(recorder, grace_seconds);
    send_signal(recorder, SIGKILL);
    do
        await_shutdown(recorder, 1);
    while (recorder->is_running);
    if (is_planned)
        recorder->ending = (hf_ending){0};
    else if (recorder->ending.signal == SIGKILL) /* in the signal's stead */
        recorder->ending.exit_status = HF_SIGNAL_STATUS_BASE + hf_interrupts_so_far().number;
}

void hf_launch_stop(hf_recorder *recorder)
{
    if (recorder->is_running || (recorder->child.id && hf_interrupts_so_far().count))
        stop(recorder);
    /* Only a child that we heard from can have said that it started no other program. */
    const hf_process *child = hf_family_find(&recorder->family, (uint64_t)recorder->child.id);
    bool is_childless = !recorder->child.id || (child && !recorder->family.has_spawned);
    hf_scripts_close(&recorder->scripts, !is_childless);
}

/* Starting */

static bool names_permissions(hf_text text)
{
    return hf_text_contains(text, "--permission") ||
           hf_text_contains(text, "--experimental-permission");
}

static bool is_script_with_permissions(const char *path)
{
    struct stat info;
    hf_source *script = NULL;
    hf_error unused;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
        hf_source_open(&script, path, &unused) != HF_OK)
        return false;
    hf_text start = hf_source_peek(script, SCRIPT_BYTES);
    bool has_them = (hf_text_starts(start, "#!") || hf_text_ends(hf_text_of(path), ".sh")) &&
                    names_permissions(start);
    hf_source_close(script);
    return has_them;
}

/*
 * Under Node 20's permission model, a program that may not read the preload fails to start. Without
 * the preload, it is found in the process tree.
 */
static bool forbids_preload(const char *const *command)
{
    for (size_t i = 0; command[i]; i++)
        if (names_permissions(hf_text_of(command[i])) ||
            (i < 2 && is_script_with_permissions(command[i])))
            return true;
    return false;
}

static hf_streams streams_for(const hf_record_plan *plan)
{
    if (hf_is_unattended())
        return HF_STREAMS_NONE;
    return plan->mode == HF_RECORD_DIAGNOSIS ? HF_STREAMS_NO_OUTPUT : HF_STREAMS_SHARED;
}

/* For the slips that look like a program that does not exist. */
static const char *advice_on_program(hf_text word)
{
    if (hf_text_contains(word, "="))
        return "Put a variable before heapflame, as in `PORT=3000 heapflame diagnose -- npm start`.";
    if (hf_text_contains(word, " "))
        return "Give the command without quotes, as in `-- npm start`.";
    if (hf_is_script_file(word))
        return "Give the program that runs this script too, as in `-- node app.js`.";
    if (hf_text_starts(word, "localhost") || hf_text_starts(word, "127.0.0.1"))
        return "To diagnose a page, give its whole URL, as in http://localhost:3000.";
    return "Give the whole command, as in `-- node app.js`.";
}

hf_status hf_launch(hf_recorder *recorder, const char *const *command, hf_error *err)
{
    const hf_record_plan *plan = recorder->family.plan;
    char *node_options = NULL;
    hf_status status = hf_scripts_open(&recorder->scripts, err);
    if (status == HF_OK && !forbids_preload(command))
        status =
            hf_scripts_plan(&node_options, &recorder->scripts, plan, recorder->family.staging, err);
    if (status == HF_OK && isatty(STDERR_FILENO))
        hf_note("%s; Ctrl-C stops the program and shows the result", hf_record_activity(plan));
    hf_start_options options = {command, .node_options = node_options,
                                .streams = streams_for(plan)};
    int failure = status == HF_OK ? hf_system_start(&recorder->child, &options) : 0;
    hf_free(node_options);
    recorder->is_running = status == HF_OK && !failure;
    if (recorder->is_running)
        hf_add_relative(recorder, recorder->child.id);
    if (!failure)
        return status;
    recorder->child.id = 0;
    return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot run '%s': %s\n%s", command[0],
                   strerror(failure), advice_on_program(hf_text_of(command[0])));
}
