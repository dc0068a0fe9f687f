#include "system/procfs.h"

#include "base/sink.h"
#include "system/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* Where a link in the process's folder leads, or NULL with errno set. The caller frees it. */
static char *link_of(int pid, const char *name)
{
    char target[PATH_MAX];
    char *path = hf_format("/proc/%d/%s", pid, name);
    ssize_t length = readlink(path, target, sizeof target);
    int reason = errno;
    hf_free(path);
    errno = reason;
    return length < 0 ? NULL : hf_text_copy((hf_text){target, (size_t)length});
}

char *hf_pid_words(int pid, const char *file)
{
    char *path = hf_format("/proc/%d/%s", pid, file);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    hf_sink words = {0};
    char bytes[1 << 12];
    for (ssize_t length = 0;
         descriptor >= 0 && (length = read(descriptor, bytes, sizeof bytes)) > 0;)
        for (ssize_t i = 0; i < length; i++)
            hf_sink_putc(&words, (char)(bytes[i] ? bytes[i] : '\n'));
    if (descriptor >= 0)
        close(descriptor);
    hf_free(path);
    return hf_sink_take(&words);
}

/* Takes the next of the fields that spaces separate. */
static hf_text take_field(hf_text *fields)
{
    *fields = hf_text_trim(*fields);
    size_t length = 0;
    while (length < fields->length && !hf_is_space(fields->data[length]))
        length++;
    hf_text field = hf_text_take(*fields, length);
    *fields = hf_text_drop(*fields, length);
    return field;
}

static hf_text after_last(const char *words, const char *name)
{
    size_t at = hf_text_find_last(hf_text_of(words), hf_text_of(name));
    return hf_text_of(at == HF_NOT_FOUND ? "" : words + at + strlen(name));
}

hf_text hf_word_after(const char *words, const char *name)
{
    hf_text rest = after_last(words, name);
    return take_field(&rest);
}

/* The field with this index among those that follow `mark`, or 0. */
static uint64_t number_in(int pid, const char *file, const char *mark, int index, unsigned base)
{
    char *contents = hf_pid_words(pid, file);
    hf_text fields = mark ? after_last(contents, mark) : hf_text_of(contents);
    for (int i = 0; i < index; i++)
        (void)take_field(&fields);
    uint64_t number = 0;
    bool is_number = hf_text_to_u64(&number, take_field(&fields), base);
    hf_free(contents);
    return is_number ? number : 0;
}

char *hf_pid_executable(int pid)
{
    return link_of(pid, "exe");
}

char *hf_pid_folder(int pid)
{
    return link_of(pid, "cwd");
}

/* As in "node", "nodejs", "node-22", or "node (deleted)" after an upgrade. */
hf_runtime hf_runtime_of(const char *executable)
{
    hf_text name = hf_base_name(hf_text_of(executable));
    name = hf_text_split(&name, ' ');
    while (name.length && hf_is_one_of(name.data[name.length - 1], "0123456789.-"))
        name.length--;
    if (hf_text_is(name, "node") || hf_text_is(name, "nodejs"))
        return HF_RUNS_NODE;
    static const char *const others[] = {"bun", "bun.exe", "deno", "electron", "workerd"};
    for (size_t i = 0; i < HF_COUNT(others); i++)
        if (hf_text_is(name, others[i]))
            return HF_RUNS_OTHER_JAVASCRIPT;
    return HF_RUNS_OTHER;
}

static hf_names names_in(int pid, const char *folder)
{
    char *path = hf_format("/proc/%d/%s", pid, folder);
    hf_names names = hf_folder_list(path);
    hf_free(path);
    return names;
}

int hf_pid_parent(int pid)
{
    return (int)(number_in(pid, "status", "\nPPid:", 0, 10) & INT_MAX);
}

void hf_pid_add_children(hf_indexes *out, int pid)
{
    hf_names threads = names_in(pid, "task");
    for (size_t i = 0; i < threads.count; i++) {
        char *file = hf_format("task/%s/children", threads.items[i]);
        char *children = hf_pid_words(pid, file);
        hf_text rest = hf_text_of(children);
        for (uint64_t child = 0; hf_text_to_u64(&child, take_field(&rest), 10);)
            HF_PUSH(out, (uint32_t)child);
        hf_free(children);
        hf_free(file);
    }
    hf_names_clear(&threads);
}

static int64_t take_pages(hf_text *fields)
{
    const uint64_t most_pages = (uint64_t)1 << 40;
    uint64_t pages = 0;
    return hf_text_to_u64(&pages, take_field(fields), 10)
               ? (int64_t)(pages % most_pages) * sysconf(_SC_PAGESIZE)
               : 0;
}

hf_sizes hf_pid_sizes(int pid)
{
    char *contents = hf_pid_words(pid, "statm");
    hf_text fields = hf_text_of(contents);
    hf_sizes sizes = {.mapped_bytes = take_pages(&fields)};
    sizes.rss_bytes = take_pages(&fields);
    hf_free(contents);
    return sizes;
}

double hf_pid_starved_seconds(int pid)
{
    return (double)number_in(pid, "schedstat", NULL, 1, 10) / 1e9;
}

hf_vitals hf_pid_vitals(int pid)
{
    enum { START_TIME = 19 }; /* counted from the field after the name */
    /* A process that has ended, and waits for its parent, has no memory. */
    int64_t rss_bytes = hf_pid_sizes(pid).rss_bytes;
    return (hf_vitals){rss_bytes ? number_in(pid, "stat", ")", START_TIME, 10) : 0, rss_bytes,
                       hf_pid_starved_seconds(pid)};
}

int64_t hf_pid_highest_rss(int pid)
{
    return (int64_t)(number_in(pid, "status", "\nVmHWM:", 0, 10) & UINT32_MAX) * 1024;
}

bool hf_pid_catches(int pid, int signal_number)
{
    return (number_in(pid, "status", "\nSigCgt:", 0, 16) >> (signal_number - 1) & 1) != 0;
}

uint64_t hf_oom_kill_count(void)
{
    return number_in(getpid(), "../vmstat", "\noom_kill ", 0, 10);
}

bool hf_pid_shares_network(int pid)
{
    char *theirs = link_of(pid, "ns/net");
    char *ours = link_of(getpid(), "ns/net");
    bool same = !ours || (theirs && strcmp(theirs, ours) == 0);
    hf_free(theirs);
    hf_free(ours);
    return same;
}

/* As in "socket:[4711]socket:[4712]". The caller frees it. */
static char *open_files_of(int pid)
{
    hf_sink targets = {0};
    hf_names names = names_in(pid, "fd");
    for (size_t i = 0; i < names.count; i++) {
        char *name = hf_format("fd/%s", names.items[i]);
        char *target = link_of(pid, name);
        hf_sink_puts(&targets, target ? target : "");
        hf_free(target);
        hf_free(name);
    }
    hf_names_clear(&names);
    return hf_sink_take(&targets);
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
static void add_socket(hf_tcp_sockets *sockets, hf_text row, const char *open_files)
{
    enum { LOCAL = 1, REMOTE = 2, STATE = 3, INODE = 9 };
    hf_text fields[INODE + 1];
    for (size_t i = 0; i < HF_COUNT(fields); i++)
        fields[i] = take_field(&row);
    const char *loopback = loopback_for(hf_text_split(&fields[LOCAL], ':'));
    (void)hf_text_split(&fields[REMOTE], ':');
    uint64_t port = 0;
    uint64_t remote_port = 0;
    if (!hf_text_to_u64(&port, fields[LOCAL], 16) ||
        !hf_text_to_u64(&remote_port, fields[REMOTE], 16))
        return;
    bool listens = hf_text_is(fields[STATE], "0A");
    char *link = hf_format("socket:[%.*s]", HF_TEXT_ARGS(fields[INODE]));
    HF_PUSH(sockets, (hf_tcp_socket){loopback, (uint16_t)port, (uint16_t)remote_port, listens,
                                     listens && strstr(open_files, link)});
    hf_free(link);
}

hf_tcp_sockets hf_pid_sockets(int pid)
{
    static const char *const tables[] = {"net/tcp", "net/tcp6"};
    hf_tcp_sockets sockets = {0};
    char *open_files = open_files_of(pid);
    for (size_t i = 0; i < HF_COUNT(tables); i++) {
        char *table = hf_pid_words(pid, tables[i]);
        for (hf_text rows = hf_text_of(table); rows.length;)
            add_socket(&sockets, hf_text_split(&rows, '\n'), open_files);
        hf_free(table);
    }
    hf_free(open_files);
    return sockets;
}

bool hf_pid_listens(int pid, uint16_t port)
{
    hf_tcp_sockets sockets = hf_pid_sockets(pid);
    bool listens = false;
    for (size_t i = 0; i < sockets.count; i++)
        listens |= sockets.items[i].is_its_own && sockets.items[i].port == port;
    hf_free(sockets.items);
    return listens;
}
