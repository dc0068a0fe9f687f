/* system/system.h over the host. wasm/host/recording.js answers. */
#include "base/phase.h"
#include "system/unattended.h"
#include "wasm/host.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

HF_IMPORT(catch_interrupts)(bool are_caught);
HF_IMPORT(count_interrupts)(int *last_number, int *reached_group);

/* Returns the process's id. */
HF_IMPORT(start)(const char *const *words, const char *line, const char *node_options, int streams);
HF_IMPORT(has_ended)(int id, int *exit_status, int *signal);
HF_IMPORT(signal)(int id, int number, bool is_apart);

HF_IMPORT(process_id)(void);
HF_IMPORT(is_root)(void);
HF_IMPORT(node)(char **out);
HF_IMPORT(opener)(char **out);
HF_IMPORT(temporary_folder)(bool as_chosen, char **out);

/* These three return a socket. */
HF_IMPORT(listen)(const char *folder, char **address);
HF_IMPORT(accept)(int listener);
HF_IMPORT(connect)(const char *host, int port);

/* Waits a moment for a connection. *address stays NULL until it is made. */
HF_IMPORT(peer)(int socket, char **address);
HF_IMPORT(receive)(int socket, char *bytes, size_t capacity);
HF_IMPORT(send)(int socket, const char *bytes, size_t length);
HF_IMPORT(close_socket)(int socket);
HF_IMPORT(wait)(const int *sockets, size_t count);

void hf_interrupts_catch(void)
{
    (void)host_catch_interrupts(true);
}

void hf_interrupts_release(void)
{
    (void)host_catch_interrupts(false);
}

hf_interrupts hf_interrupts_so_far(void)
{
    int number = 0;
    int reached_group = 0;
    int count = host_count_interrupts(&number, &reached_group);
    return hf_with_cancellation((hf_interrupts){count, number, reached_group != 0});
}

int hf_system_start(hf_started *out, const hf_start_options *options)
{
    int id = host_start(options->words, options->shell_command, options->node_options,
                        (int)options->streams);
    *out = (hf_started){HF_MAX(id, 0), options->streams};
    return id < 0 ? -id : 0;
}

bool hf_system_has_ended(hf_ending *out, hf_started process)
{
    return host_has_ended(process.id, &out->exit_status, &out->signal) > 0;
}

void hf_system_signal(hf_started process, int number)
{
    (void)host_signal(process.id, number, hf_runs_apart(process.streams));
}

hf_standby hf_standby_start(int socket, hf_cleanup *cleanup, void *context)
{
    (void)socket;
    (void)cleanup;
    (void)context;
    return (hf_standby){0};
}

void hf_standby_cancel(hf_standby standby)
{
    (void)standby;
}

int kill(pid_t process, int number)
{
    return hf_host_result(host_signal(process, number, false));
}

pid_t getpid(void)
{
    return host_process_id();
}

bool hf_system_is_root(void)
{
    return host_is_root() > 0;
}

const char *hf_system_node(void)
{
    static char *path;
    if (!path)
        (void)host_node(&path);
    return path;
}

const char *hf_system_opener(void)
{
    static char *program;
    if (!program)
        (void)host_opener(&program);
    return program;
}

const char *hf_system_temporary_folder(bool as_chosen)
{
    static char *folders[2];
    if (!folders[as_chosen])
        (void)host_temporary_folder(as_chosen, &folders[as_chosen]);
    return folders[as_chosen];
}

int hf_system_listen(int *out, char **address, const char *folder)
{
    char *given = NULL;
    int listener = host_listen(folder, &given);
    *out = HF_MAX(listener, HF_NO_SOCKET);
    *address = given ? hf_format("%s", given) : NULL;
    free(given);
    return listener < 0 ? -listener : 0;
}

int hf_system_accept(int listener)
{
    int socket = host_accept(listener);
    return HF_MAX(socket, HF_NO_SOCKET);
}

int hf_system_peer(int socket)
{
    (void)socket;
    return 0;
}

static int await_peer(char host[HF_HOST_BYTES], int socket, double end_seconds)
{
    for (char *address = NULL;;) {
        int result = host_peer(socket, &address);
        if (address)
            (void)strlcpy(host, address, HF_HOST_BYTES);
        if (address || result < 0) {
            free(address);
            return -result;
        }
        if (hf_interrupts_so_far().count)
            return EINTR;
        if (hf_now_seconds() >= end_seconds)
            return ETIMEDOUT;
    }
}

int hf_system_connect(int *out, char host[HF_HOST_BYTES], uint16_t port, double timeout_seconds)
{
    int socket = host_connect(host, port);
    int failure =
        socket < 0 ? -socket : await_peer(host, socket, hf_now_seconds() + timeout_seconds);
    if (failure)
        hf_system_close(socket);
    *out = failure ? HF_NO_SOCKET : socket;
    return failure;
}

int hf_system_read(int socket, char *bytes, size_t capacity)
{
    int length = host_receive(socket, bytes, HF_MIN(capacity, INT_MAX));
    return HF_MAX(length, -1);
}

int hf_system_write(int socket, hf_text bytes)
{
    int length = bytes.length ? host_send(socket, bytes.data, HF_MIN(bytes.length, INT_MAX)) : 0;
    return HF_MAX(length, -1);
}

void hf_system_close(int socket)
{
    if (socket >= 0)
        (void)host_close_socket(socket);
}

void hf_system_wait(const int *sockets, size_t count)
{
    (void)host_wait(sockets, count);
}

bool hf_system_wait_briefly(const int *sockets, size_t count)
{
    hf_system_wait(sockets, count);
    return true;
}
