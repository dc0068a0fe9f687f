/* What Linux's /proc says of a process that we did not start. */
#include "base/source.h"
#include "record/folder.h"
#include "record/system.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

typedef HF_ARRAY(uint64_t) inode_list;

/* Where a link in the process's folder leads, or NULL with errno set. The caller frees it. */
static char *link_of(int process, const char *name)
{
    char target[PATH_MAX];
    char *path = hf_format("/proc/%d/%s", process, name);
    ssize_t length = readlink(path, target, sizeof target);
    int reason = errno;
    hf_free(path);
    errno = reason;
    return length < 0 ? NULL : hf_text_copy((hf_text){target, (size_t)length});
}

/* NULL if it cannot be read. */
static hf_source *open_file_of(int process, const char *name)
{
    hf_source *source = NULL;
    hf_error unused;
    char *path = hf_format("/proc/%d/%s", process, name);
    (void)hf_source_open(&source, path, &unused);
    hf_free(path);
    return source;
}

/* As in "node", "nodejs", "node-22", or "node (deleted)" after an upgrade. */
static bool is_node_executable(hf_text name)
{
    if (!hf_text_consume(&name, "nodejs") && !hf_text_consume(&name, "node"))
        return false;
    (void)hf_text_consume(&name, "-");
    while (name.length && (hf_is_digit(name.data[0]) || name.data[0] == '.'))
        name = hf_text_drop(name, 1);
    return name.length == 0 || hf_text_is(name, " (deleted)");
}

static bool shares_network(int process)
{
    char *theirs = link_of(process, "ns/net");
    char *ours = link_of(getpid(), "ns/net");
    bool same = !ours || (theirs && strcmp(theirs, ours) == 0);
    hf_free(theirs);
    hf_free(ours);
    return same;
}

static hf_status fail_to_look(int process, int reason, hf_error *err)
{
    if (access("/proc/self/exe", F_OK) != 0)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "--pid needs Linux\nOpen the inspector with `node -e "
                       "\"process._debugProcess(%d)\"`, and use --inspect 9229.",
                       process);
    if (reason == ENOENT)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "there is no process %d", process);
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "cannot look at process %d: %s\nRun heapflame as the user that it belongs to.",
                   process, strerror(reason));
}

hf_status hf_system_check_node(int process, hf_error *err)
{
    char *executable = link_of(process, "exe");
    if (!executable)
        return fail_to_look(process, errno, err);
    hf_status status = HF_OK;
    if (!is_node_executable(hf_base_name(hf_text_of(executable))))
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                         "process %d is not Node: it runs %s\nIf it started Node, `pgrep -P %d` "
                         "lists its children.",
                         process, executable, process);
    else if (!shares_network(process))
        status = hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                         "process %d has a network of its own, as in a container\nRun heapflame "
                         "in there, or forward the inspector's port and use --inspect.",
                         process);
    hf_free(executable);
    return status;
}

static inode_list sockets_of(int process)
{
    inode_list inodes = {0};
    char *folder = hf_format("/proc/%d/fd", process);
    hf_names names = hf_folder_list(folder);
    for (size_t i = 0; i < names.count; i++) {
        char *name = hf_format("fd/%s", names.items[i]);
        char *target = link_of(process, name);
        hf_text text = hf_text_of(target ? target : "");
        uint64_t inode = 0;
        if (hf_text_consume(&text, "socket:[") &&
            hf_text_to_u64(&inode, hf_text_split(&text, ']'), 10))
            HF_PUSH(&inodes, inode);
        hf_free(target);
        hf_free(name);
    }
    hf_names_clear(&names);
    hf_free(folder);
    return inodes;
}

/* The loopback address that reaches a socket which is bound to this one, or NULL. */
static const char *loopback_for(hf_text bound)
{
    static const char *const addresses[][2] = {
        {"0100007F", "127.0.0.1"},
        {"00000000", "127.0.0.1"},
        {"00000000000000000000000001000000", "::1"},
        {"00000000000000000000000000000000", "::1"},
    };
    for (size_t i = 0; i < HF_COUNT(addresses); i++)
        if (hf_text_is(bound, addresses[i][0]))
            return addresses[i][1];
    return NULL;
}

/* A row reads "3: 0100007F:240D 00000000:0000 0A ...", where 0A is the state of listening. */
static void add_if_listening(hf_local_ports *ports, hf_text row, const inode_list *inodes)
{
    enum { ADDRESS = 1, STATE = 3, INODE = 9 };
    hf_text fields[INODE + 1];
    for (size_t i = 0; i < HF_COUNT(fields); i++) {
        row = hf_text_trim(row);
        fields[i] = hf_text_split(&row, ' ');
    }
    const char *host = loopback_for(hf_text_split(&fields[ADDRESS], ':'));
    uint64_t port = 0;
    uint64_t inode = 0;
    if (!host || !hf_text_is(fields[STATE], "0A") || !hf_text_to_u64(&port, fields[ADDRESS], 16) ||
        !hf_text_to_u64(&inode, fields[INODE], 10))
        return;
    for (size_t i = 0; i < inodes->count; i++) {
        if (inodes->items[i] == inode) {
            HF_PUSH(ports, (hf_local_port){host, (uint16_t)port});
            return;
        }
    }
}

hf_local_ports hf_system_ports_of(int process)
{
    static const char *const tables[] = {"net/tcp", "net/tcp6"};
    hf_local_ports ports = {0};
    inode_list inodes = sockets_of(process);
    for (size_t i = 0; i < HF_COUNT(tables); i++) {
        hf_source *table = open_file_of(process, tables[i]);
        for (hf_text row; table && hf_source_line(table, &row);)
            add_if_listening(&ports, row, &inodes);
        hf_source_close(table);
    }
    hf_free(inodes.items);
    return ports;
}

static bool catches(int process, int number)
{
    uint64_t caught = 0;
    hf_source *status = open_file_of(process, "status");
    for (hf_text line; status && hf_source_line(status, &line);)
        if (hf_text_consume(&line, "SigCgt:"))
            (void)hf_text_to_u64(&caught, hf_text_trim(line), 16);
    hf_source_close(status);
    return (caught >> (number - 1) & 1) != 0;
}

hf_status hf_system_open_inspector(int process, hf_error *err)
{
    if (!catches(process, SIGUSR1))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "process %d takes no request to open its inspector\nStart it with "
                       "`node --inspect`, or let heapflame start it.",
                       process);
    if (kill(process, SIGUSR1) != 0)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot signal process %d: %s", process,
                       strerror(errno));
    return HF_OK;
}
