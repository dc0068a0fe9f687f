#include "inspector/opening.h"

#include "base/phase.h"
#include "inspector/message.h"
#include "system/procfs.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { USUAL_PORT = 9229, NO_PORT = -1 };

static const double probing_seconds = 2;
static const double opening_seconds = 10;

typedef struct {
    hf_link *link;
    hf_opening opening;
    char *flags;            /* its environment and command line */
    hf_tcp_sockets earlier; /* than our signal */
} opener;

static bool is_inspector(hf_link *link, hf_tcp_socket socket, double seconds)
{
    if (!socket.is_its_own || !socket.loopback)
        return false;
    (void)snprintf(link->address.host, sizeof link->address.host, "%s", socket.loopback);
    link->address.port = socket.port;
    hf_error unused;
    if (hf_debuggee_find(&link->debuggee, &link->address, NULL, seconds, &unused) == HF_OK &&
        strcmp(link->debuggee.type, "node") == 0)
        return true;
    hf_debuggee_clear(&link->debuggee);
    return false;
}

/* The socket that listens there, or NULL. */
static const hf_tcp_socket *listener_at(const hf_tcp_sockets *sockets, uint64_t port)
{
    for (size_t i = 0; i < sockets->count; i++)
        if (sockets->items[i].port == port && sockets->items[i].listens)
            return &sockets->items[i];
    return NULL;
}

static bool await_new_inspector(opener *o)
{
    bool found = false;
    for (double end = hf_now_seconds() + opening_seconds; !found && hf_now_seconds() < end;) {
        hf_system_wait(NULL, 0);
        hf_tcp_sockets now = hf_pid_sockets(o->opening.pid);
        for (size_t i = 0; !found && i < now.count; i++) {
            if (!now.items[i].is_its_own || listener_at(&o->earlier, now.items[i].port))
                continue;
            found = is_inspector(o->link, now.items[i], opening_seconds);
            HF_PUSH(&o->earlier, now.items[i]);
        }
        hf_free(now.items);
    }
    return found;
}

/* Where its flags have the inspector listen; 0 for any port. */
static uint64_t port_in(const char *flags)
{
    static const char *const names[] = {"--inspect-port=", "--inspect=", "--inspect-brk="};
    for (size_t i = 0; i < HF_COUNT(names); i++) {
        hf_text address = hf_word_after(flags, names[i]);
        uint64_t port = 0;
        /* Where there is no colon, this drops nothing. */
        size_t host_length = hf_text_find_last(address, hf_text_of(":")) + 1;
        if (hf_text_to_u64(&port, hf_text_drop(address, host_length), 10))
            return port;
    }
    return USUAL_PORT;
}

/* Fails, and does nothing, if the signal would do harm or be of no use. */
static hf_status send_signal(opener *o, uint64_t port, hf_error *err)
{
    int pid = o->opening.pid;
    hf_text publishing = hf_word_after(o->flags, "--inspect-publish-uid=");
    const char *danger = NULL;
    if (!hf_pid_catches(pid, SIGUSR1))
        danger = "it ignores requests to open its inspector";
    if (publishing.length && !hf_text_contains(publishing, "http"))
        danger = "--inspect-publish-uid would keep the inspector's URL from heapflame";
    if (strstr(o->flags, "-permission") && !strstr(o->flags, "--allow-inspector"))
        danger = "--permission forbids the inspector, unless --allow-inspector is given";
    if (danger || (danger = o->opening.find_danger(o->opening.context)))
        return hf_fail(
            err, HF_USAGE, HF_NO_OFFSET,
            "cannot open the inspector of process %d: %s\nStart it with `node "
            "--inspect` and give --inspect the URL that it prints, or let heapflame start it.",
            pid, danger);
    if (listener_at(&o->earlier, port))
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "process %d cannot open its inspector, because port %" PRIu64 " is taken\n"
                       "End what listens there, or start the program with --inspect-port=0.",
                       pid, port);
    if (kill(pid, SIGUSR1) != 0)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot signal process %d: %s", pid,
                       strerror(errno));
    if (!await_new_inspector(o))
        return hf_fail(
            err, HF_IO, HF_NO_OFFSET,
            "process %d did not open its inspector\nIt may handle SIGUSR1 itself. If it "
            "is blocked in native code, the inspector opens when that ends, and stays open.",
            pid);
    o->link->opened_pid = pid;
    return HF_OK;
}

/* The ports that the program serves get a request only when all else has failed. */
static hf_status find_inspector(opener *o, hf_error *err)
{
    uint64_t port = port_in(o->flags);
    const hf_tcp_socket *usual = listener_at(&o->earlier, port);
    if (usual && is_inspector(o->link, *usual, probing_seconds))
        return HF_OK;
    size_t earlier_count = o->earlier.count;
    hf_status status = send_signal(o, port, err);
    for (size_t i = 0; status != HF_OK && i < earlier_count; i++)
        if (is_inspector(o->link, o->earlier.items[i], probing_seconds))
            return HF_OK;
    return status;
}

/* Gives the port that the process was set to. */
static hf_status move_to_any_port(int64_t *debug_port, opener *o, hf_sink *reply, hf_error *err)
{
    hf_link *link = o->link;
    hf_status status =
        hf_inspector_probe(reply, &link->inspector, hf_probe_params("vacatePort()"), err);
    *debug_port = hf_message_number(hf_sink_contents(reply), HF_VALUE ".debugPort");
    link->opened_pid = 0;
    hf_link_close(link, NULL);
    (void)hf_await_closing(o->opening.pid, link->address.port);
    if (status == HF_OK)
        status = send_signal(o, 0, err);
    return status == HF_OK ? hf_link_connect(link, o->opening.timeout_seconds, err) : status;
}

/* Whoever opened an inspector closes it, so a second heapflame could lose it at any time. */
static hf_status claim(opener *o, hf_error *err)
{
    hf_link *link = o->link;
    hf_sink reply = {0};
    /* Node would reopen on the port that it was given this time, which may be taken by then. */
    int64_t debug_port = port_in(o->flags) == 0 ? 0 : NO_PORT;
    hf_status status = HF_OK;
    if (link->opened_pid && o->opening.vacates_port && port_in(o->flags) != 0)
        status = move_to_any_port(&debug_port, o, &reply, err);
    if (status == HF_OK)
        status = hf_inspector_probe(&reply, &link->inspector,
                                    hf_probe_params("guard(%d, %d, %" PRId64 ")", (int)getpid(),
                                                    link->opened_pid, debug_port),
                                    err);
    int64_t owner = hf_message_number(hf_sink_contents(&reply), HF_VALUE ".heapflame");
    hf_sink_free(&reply);
    if (status != HF_OK || owner < 0 || owner == getpid())
        return status;
    link->opened_pid = 0;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "another heapflame, process %" PRId64 ", is attached to process %d\n"
                   "Wait until it has finished.",
                   owner, o->opening.pid);
}

hf_status hf_link_to_process(hf_link *out, hf_opening opening, hf_error *err)
{
    if (!hf_pid_shares_network(opening.pid))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "process %d has a network of its own, as in a container\nRun heapflame "
                       "in there, or forward the inspector's port and use --inspect.",
                       opening.pid);
    char *environment = hf_pid_words(opening.pid, "environ");
    char *command = hf_pid_words(opening.pid, "cmdline");
    const char *options = strstr(environment, "NODE_OPTIONS=");
    hf_text rest = hf_text_of(options ? options : "");
    hf_text line = hf_text_split(&rest, '\n');
    opener o = {out, opening, hf_format("%.*s\n%s", HF_TEXT_ARGS(line), command),
                hf_pid_sockets(opening.pid)};
    hf_status status = find_inspector(&o, err);
    if (status == HF_OK)
        status = hf_link_connect(out, opening.timeout_seconds, err);
    if (status == HF_OK)
        status = claim(&o, err);
    hf_free(o.earlier.items);
    hf_free(o.flags);
    hf_free(command);
    hf_free(environment);
    return status;
}
