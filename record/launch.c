#include "record/launch.h"

#include "base/phase.h"
#include "cli/terminal.h"
#include "record/control.h"
#include "record/interrupt.h"
#include "record/preload.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { INTERRUPTS_BEFORE_KILLING = 3, SIGNAL_STATUS_BASE = 128 };

/* How long a program has to shut down, once it is recorded and we have told it to. */
static const double grace_seconds = 5;

typedef struct {
    hf_control control;
    pid_t child;
    bool running;
    hf_ending ending;
    int interrupts_handled;
    int unrelayed_signal; /* sent to the child, but not yet to its descendants */
    bool told_to_stop;
} supervisor;

static bool is_impatient(const supervisor *s)
{
    return s->interrupts_handled >= INTERRUPTS_BEFORE_KILLING;
}

/* A shell dies of a signal without passing it on, so its descendants get it by order. */
static void relay_signal(supervisor *s)
{
    if (s->unrelayed_signal)
        hf_control_order(&s->control, "signal %d 0", s->unrelayed_signal);
    s->unrelayed_signal = 0;
}

static void send_signal(supervisor *s, int number)
{
    s->unrelayed_signal = number;
    s->told_to_stop = true;
    /* A Node program knows whether it has the signal already, and may stop its own children. */
    if (number != SIGKILL && hf_control_reaches(&s->control, s->child)) {
        hf_control_order(&s->control, "signal %d %ld", number, (long)s->child);
        return;
    }
    if (s->running)
        (void)kill(s->child, number);
    relay_signal(s);
}

static void handle_interrupts(supervisor *s)
{
    hf_interrupts interrupts = hf_interrupts_so_far();
    if (interrupts.count == s->interrupts_handled)
        return;
    s->interrupts_handled = interrupts.count;
    if (is_impatient(s))
        send_signal(s, SIGKILL);
    else if (!interrupts.from_terminal)
        send_signal(s, interrupts.number);
    if (interrupts.count == INTERRUPTS_BEFORE_KILLING - 1)
        hf_terminal_note("waiting for the program to end; one more Ctrl-C kills it");
}

/* Waits a moment, and takes in what happened. */
static void step(supervisor *s)
{
    hf_control_poll(&s->control);
    handle_interrupts(s);
    int status = 0;
    if (!s->running || waitpid(s->child, &status, WNOHANG) == 0)
        return;
    s->running = false;
    s->ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    s->ending.exit_status =
        s->ending.signal ? SIGNAL_STATUS_BASE + s->ending.signal : WEXITSTATUS(status);
}

static void await_orders(supervisor *s)
{
    while (!hf_control_is_idle(&s->control) && !is_impatient(s))
        step(s);
}

/* Returns when the program ends, or when the plan has been carried out. */
static void follow_plan(supervisor *s, const hf_record_plan *plan)
{
    double end_seconds = hf_now_seconds() + plan->duration_seconds;
    double next_seconds =
        plan->mode == HF_RECORD_SERIES ? hf_now_seconds() + plan->every_seconds : INFINITY;
    for (uint32_t taken = 0; s->running; step(s)) {
        if (s->interrupts_handled)
            continue;
        if (hf_now_seconds() >= next_seconds && s->control.watchers.count) {
            double start_seconds = hf_now_seconds();
            hf_terminal_note("snapshot %" PRIu32 " of %" PRIu32, ++taken, plan->snapshot_count);
            hf_control_order(&s->control, "snapshot %" PRIu32, taken);
            await_orders(s);
            if (taken == plan->snapshot_count)
                return;
            end_seconds += hf_now_seconds() - start_seconds; /* the program was paused */
            next_seconds = hf_now_seconds() + plan->every_seconds;
        }
        /* Evenly spaced snapshots end with the duration, and the last must not be lost. */
        if (hf_now_seconds() >= end_seconds && next_seconds > end_seconds + plan->every_seconds / 2)
            return;
    }
}

static void await_shutdown(supervisor *s)
{
    double end_seconds = hf_now_seconds() + grace_seconds;
    while ((s->running || s->control.watchers.count) && hf_now_seconds() < end_seconds &&
           !is_impatient(s)) {
        if (!s->running)
            relay_signal(s);
        step(s);
    }
}

static void supervise(supervisor *s, const hf_record_plan *plan)
{
    follow_plan(s, plan);
    /* Descendants may outlive the child. They are recorded as they are now. */
    hf_control_order(&s->control, "finish");
    await_orders(s);

    bool stops_as_planned = s->running && !s->interrupts_handled;
    if (stops_as_planned) {
        hf_terminal_note("the recording is complete; stopping the program");
        send_signal(s, SIGTERM);
    }
    if (s->told_to_stop || s->interrupts_handled)
        await_shutdown(s);
    if (s->running)
        send_signal(s, SIGKILL);
    while (s->running)
        step(s);

    if (stops_as_planned)
        s->ending = (hf_ending){0};
    else if (s->interrupts_handled && s->ending.signal == SIGKILL) /* in the signal's stead */
        s->ending.exit_status = SIGNAL_STATUS_BASE + hf_interrupts_so_far().number;
}

static hf_status run_program(supervisor *s, char *const *words, char *const *environment,
                             const hf_record_plan *plan, hf_error *err)
{
    struct termios terminal;
    bool has_terminal = tcgetattr(STDIN_FILENO, &terminal) == 0;
    if (isatty(STDERR_FILENO))
        hf_terminal_note("%s; Ctrl-C stops the program and shows the result",
                         hf_record_activity(plan));
    int failure = posix_spawnp(&s->child, words[0], NULL, NULL, words, environment);
    if (failure)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "cannot run '%s': %s\nGive the whole command, as in "
                       "`heapflame record -- node app.js`.",
                       words[0], strerror(failure));
    s->running = true;
    supervise(s, plan);
    /* Node would leave raw mode as it died of a signal, but the preload replaced that handler. */
    if (has_terminal && tcgetpgrp(STDIN_FILENO) == getpgrp())
        (void)tcsetattr(STDIN_FILENO, TCSANOW, &terminal);
    return HF_OK;
}

hf_status hf_launch(hf_ending *out, char *const *words, const hf_record_plan *plan,
                    const char *staging, hf_error *err)
{
    supervisor s = {.control.listener = -1};
    hf_preload preload;
    hf_status status = hf_preload_install(&preload, plan, staging, err);
    if (status == HF_OK)
        status = hf_control_open(&s.control, preload.folder, err);
    if (status == HF_OK)
        status = run_program(&s, words, preload.environment.items, plan, err);
    hf_control_close(&s.control);
    hf_preload_remove(&preload);
    *out = s.ending;
    return status;
}
