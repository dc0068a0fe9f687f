#include "record/launch.h"

#include "base/phase.h"
#include "record/scripts.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

enum { INTERRUPTS_BEFORE_KILLING = 3 };

/* How long a program has to shut down, once it is recorded and we have told it to. */
static const double grace_seconds = 5;

typedef struct {
    hf_subject *subject;
    hf_control control;
    hf_started child;
    bool running;
    bool may_have_descendants;
    int interrupts_handled;
    int unrelayed_signal; /* sent to the child, but not yet to its descendants */
    bool told_to_stop;
} supervisor;

/* What the processes say */

static uint64_t take_number(hf_text *words)
{
    uint64_t number = 0;
    return hf_text_to_u64(&number, hf_text_split(words, ' '), 10) ? HF_MIN(number, INT64_MAX) : 0;
}

static void hear_of_heap(hf_subject *subject, const hf_thread *main, hf_text words)
{
    uint64_t id = take_number(&words);
    hf_thread *thread = hf_subject_find(subject, main->process, id);
    if (!thread || thread->has_ended)
        thread = hf_subject_add(subject, main->process, id, hf_text_of(main->script));
    int64_t used_bytes = (int64_t)take_number(&words);
    hf_thread_note_heap(thread, used_bytes, (int64_t)take_number(&words));
    thread->starved_seconds = (double)take_number(&words) / 1000;
}

static void hear(void *context, const hf_peer *peer, hf_text verb, hf_text rest)
{
    supervisor *s = context;
    hf_subject *subject = s->subject;
    hf_thread *main = hf_text_is(verb, "hello") ? hf_subject_add(subject, peer->process, 0, rest)
                                                : hf_subject_find(subject, peer->process, 0);
    if (!main)
        return;
    if (hf_text_is(verb, "heap")) {
        hear_of_heap(subject, main, rest);
    } else if (hf_text_is(verb, "memory")) {
        hf_thread_note_memory(main, rest);
    } else if (hf_text_is(verb, "childless")) {
        s->may_have_descendants &= peer->process != (uint64_t)s->child.id;
    } else if (hf_text_is(verb, "gone") || hf_text_is(verb, "bye")) {
        uint64_t id = take_number(&rest);
        for (size_t i = 0; i < subject->threads.count; i++) {
            hf_thread *thread = &subject->threads.items[i];
            thread->has_ended |= thread->process == peer->process && (!id || thread->id == id);
        }
    } else {
        hf_subject_hear(subject, verb, rest);
    }
}

/* Signals */

static bool is_impatient(const supervisor *s)
{
    return s->interrupts_handled >= INTERRUPTS_BEFORE_KILLING;
}

/* A shell dies of a signal without passing it on, so its descendants get it by order. */
static void relay_signal(supervisor *s)
{
    if (s->unrelayed_signal)
        hf_control_order(&s->control, HF_EVERY_PROCESS, "signal %d", s->unrelayed_signal);
    s->unrelayed_signal = 0;
}

static void send_signal(supervisor *s, int number)
{
    s->unrelayed_signal = number;
    s->told_to_stop = true;
    /* A Node program knows whether it has the signal already, and may stop its own children. */
    if (number != SIGKILL && hf_control_reaches(&s->control, (uint64_t)s->child.id)) {
        hf_control_order(&s->control, (uint64_t)s->child.id, "signal %d", number);
        return;
    }
    if (s->running)
        hf_system_signal(s->child, number);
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
        hf_note("waiting for the program to end; one more Ctrl-C kills it");
}

/* Waiting */

static void take_step(supervisor *s)
{
    hf_control_poll(&s->control, HF_NO_SOCKET);
    handle_interrupts(s);
    if (s->running && hf_system_has_ended(&s->subject->ending, s->child))
        s->running = false;
    s->subject->has_ended = !s->running;
    s->subject->is_tracing &= !hf_control_is_idle(&s->control);
}

static hf_status step(hf_subject *subject, hf_error *err)
{
    (void)err;
    take_step(subject->driver);
    return HF_OK;
}

static void await_orders(supervisor *s)
{
    while (!hf_control_is_idle(&s->control) && !is_impatient(s))
        take_step(s);
}

/* Snapshots */

/* A wanted thread that has not answered since then, and is worth waiting for; or NULL. */
static hf_thread *awaited_thread(hf_subject *subject, double since_seconds)
{
    for (size_t i = 0; i < subject->threads.count; i++) {
        hf_thread *thread = &subject->threads.items[i];
        if (!thread->is_wanted || thread->has_ended || thread->heard_seconds >= since_seconds)
            continue;
        if (hf_thread_is_blocked(thread) && hf_thread_awaits_process(subject, thread))
            thread->is_wanted = false;
        else if (!thread->is_silent)
            return thread;
    }
    return NULL;
}

/* Nothing interrupts a thread that is inside a native call. */
static void await_blocked_threads(supervisor *s)
{
    double since_seconds = hf_now_seconds();
    bool has_said = false;
    for (hf_thread *thread = NULL;
         hf_subject_goes_on(s->subject) && (thread = awaited_thread(s->subject, since_seconds));
         take_step(s)) {
        double waited_seconds = hf_now_seconds() - since_seconds;
        thread->is_silent = waited_seconds >= s->subject->plan->timeout_seconds;
        if (has_said || waited_seconds < 1 || !hf_thread_is_blocked(thread))
            continue;
        char *name = hf_thread_describe(thread);
        hf_note("waiting for %s, which is blocked in native code", name);
        hf_free(name);
        has_said = true;
    }
}

static void order_snapshots(supervisor *s, uint64_t process, uint32_t number)
{
    hf_sink ids = {0};
    for (size_t i = 0; i < s->subject->threads.count; i++) {
        const hf_thread *thread = &s->subject->threads.items[i];
        if (thread->process == process && thread->is_wanted && !thread->is_silent)
            hf_sink_printf(&ids, " %" PRIu64, thread->id);
    }
    if (ids.length)
        hf_control_order(&s->control, process, "snapshot %" PRIu32 "%.*s", number,
                         HF_TEXT_ARGS(hf_sink_contents(&ids)));
    hf_sink_free(&ids);
}

static hf_status snapshot(hf_subject *subject, uint32_t number, hf_error *err)
{
    (void)err;
    supervisor *s = subject->driver;
    await_blocked_threads(s);
    for (size_t i = 0; hf_subject_goes_on(subject) && i < s->control.peers.count; i++)
        order_snapshots(s, s->control.peers.items[i].process, number);
    await_orders(s);
    return HF_OK;
}

/* Tracing */

static void start_tracing(hf_subject *subject, size_t thread, const char *order)
{
    supervisor *s = subject->driver;
    const hf_thread *traced = &subject->threads.items[thread];
    hf_control_order(&s->control, traced->process, "trace %" PRIu64 " %s", traced->id, order);
    subject->is_tracing = true;
}

static void stop_tracing(hf_subject *subject)
{
    supervisor *s = subject->driver;
    hf_control_order(&s->control, HF_EVERY_PROCESS, "stop-tracing");
}

/* Ending */

static void await_shutdown(supervisor *s)
{
    double end_seconds = hf_now_seconds() + grace_seconds;
    while ((s->running || s->control.peers.count) && hf_now_seconds() < end_seconds &&
           !is_impatient(s)) {
        if (!s->running)
            relay_signal(s);
        take_step(s);
    }
}

static void see_to_its_end(supervisor *s)
{
    /* After an interrupt, the program's own handlers decide. */
    while (s->running && hf_interrupts_so_far().count)
        take_step(s);
    /* Descendants may outlive the child. They are recorded as they are now. */
    hf_control_order(&s->control, HF_EVERY_PROCESS, "finish");
    if (!s->subject->is_tracing) /* or else it is blocked, and has been given up */
        await_orders(s);

    bool stops_as_planned = s->running && !s->interrupts_handled;
    if (stops_as_planned) {
        hf_note("stopping the program");
        send_signal(s, SIGTERM);
    }
    if (s->told_to_stop || s->interrupts_handled)
        await_shutdown(s);
    if (s->running)
        send_signal(s, SIGKILL);
    while (s->running)
        take_step(s);

    hf_ending *ending = &s->subject->ending;
    if (stops_as_planned)
        *ending = (hf_ending){0};
    else if (s->interrupts_handled && ending->signal == SIGKILL) /* in the signal's stead */
        ending->exit_status = HF_SIGNAL_STATUS_BASE + hf_interrupts_so_far().number;
}

static hf_status finish(hf_subject *subject, hf_status status, hf_error *err)
{
    (void)err;
    supervisor *s = subject->driver;
    if (s->child.id)
        see_to_its_end(s);
    hf_scripts_remove(&s->control, s->may_have_descendants);
    hf_control_close(&s->control);
    hf_free(s);
    return status;
}

/* Starting */

/* Under Node 20's permission model, a program that may not read the preload fails to start. */
static bool forbids_preload(const char *const *command)
{
    for (const char *const *word = command + 1; *word; word++)
        if (strcmp(*word, "--experimental-permission") == 0 || strcmp(*word, "--permission") == 0)
            return hf_text_starts(hf_base_name(hf_text_of(command[0])), "node");
    return false;
}

static hf_status start(supervisor *s, const char *const *command, const char *node_options,
                       hf_error *err)
{
    const hf_record_plan *plan = s->subject->plan;
    if (isatty(STDERR_FILENO))
        hf_note("%s; Ctrl-C stops the program and shows the result", hf_record_activity(plan));
    hf_start_options options = {
        command,
        .node_options = forbids_preload(command) ? NULL : node_options,
        .streams = plan->mode == HF_RECORD_DIAGNOSIS ? HF_STREAMS_NO_OUTPUT : HF_STREAMS_SHARED,
    };
    int failure = hf_system_start(&s->child, &options);
    s->running = !failure;
    s->may_have_descendants = s->running && options.node_options;
    if (!failure)
        return HF_OK;
    s->child.id = 0;
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "cannot run '%s': %s\nGive the whole command, as in `-- node app.js`.",
                   command[0], strerror(failure));
}

hf_status hf_launch(hf_subject *subject, const char *const *command, hf_error *err)
{
    static const hf_subject_methods methods = {step, snapshot, start_tracing, stop_tracing, finish};
    supervisor *s = HF_NEW_ZEROED(supervisor, 1);
    s->subject = subject;
    subject->methods = &methods;
    subject->driver = s;

    char *node_options = NULL;
    hf_status status = hf_control_open(&s->control, hear, s, err);
    if (status == HF_OK)
        status = hf_scripts_write(&s->control, err);
    if (status == HF_OK)
        status = hf_scripts_plan(&node_options, &s->control, subject->plan, subject->staging, err);
    if (status == HF_OK)
        status = start(s, command, node_options, err);
    hf_free(node_options);
    return status;
}
