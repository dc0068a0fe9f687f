/* TCP connections and Unix sockets, none of which blocks. */
#include "base/phase.h"
#include "system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { WAIT_MILLISECONDS = 20 };

static int prepared(int descriptor)
{
    if (descriptor < 0)
        return HF_NO_SOCKET;
    (void)fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    (void)fcntl(descriptor, F_SETFL, O_NONBLOCK);
    return descriptor;
}

/* Closes a socket that could not be set up, and passes on why. */
static int discard(int *descriptor, int reason)
{
    hf_system_close(*descriptor);
    *descriptor = HF_NO_SOCKET;
    return reason;
}

int hf_system_listen(int *out, char **address, const char *folder)
{
    *out = HF_NO_SOCKET;
    *address = hf_format("%s/control", folder);
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    if (strlen(*address) >= sizeof name.sun_path)
        return ENAMETOOLONG;
    memcpy(name.sun_path, *address, strlen(*address) + 1);
    *out = prepared(socket(AF_UNIX, SOCK_STREAM, 0));
    if (*out < 0 || bind(*out, (const struct sockaddr *)&name, sizeof name) != 0 ||
        listen(*out, SOMAXCONN) != 0)
        return discard(out, errno);
    return 0;
}

int hf_system_accept(int listener)
{
    return prepared(accept(listener, NULL, NULL));
}

int hf_system_peer(int socket)
{
#ifdef SO_PEERCRED
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    (void)getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return peer.pid;
#else
    (void)socket;
    return 0;
#endif
}

static int await_connection(int descriptor, double end_seconds)
{
    struct pollfd polled = {.fd = descriptor, .events = POLLOUT};
    while (poll(&polled, 1, WAIT_MILLISECONDS) <= 0) {
        if (hf_interrupts_so_far().count)
            return EINTR;
        if (hf_now_seconds() >= end_seconds)
            return ETIMEDOUT;
    }
    int reason = 0;
    socklen_t size = sizeof reason;
    (void)getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &reason, &size);
    return reason;
}

static int connect_to(int *out, const struct addrinfo *peer, double timeout_seconds)
{
    *out = prepared(socket(peer->ai_family, peer->ai_socktype, peer->ai_protocol));
    if (*out < 0 || (connect(*out, peer->ai_addr, peer->ai_addrlen) != 0 && errno != EINPROGRESS))
        return discard(out, errno);
    /* A paused program waits for each of our short messages. */
    (void)setsockopt(*out, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    int reason = await_connection(*out, hf_now_seconds() + timeout_seconds);
    return reason ? discard(out, reason) : 0;
}

int hf_system_connect(int *out, char host[HF_HOST_BYTES], uint16_t port, double timeout_seconds)
{
    *out = HF_NO_SOCKET;
    char digits[8];
    (void)snprintf(digits, sizeof digits, "%u", (unsigned)port);
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *peers = NULL;
    int failure = ENOENT;
    if (getaddrinfo(host, digits, &wanted, &peers) != 0)
        return failure;
    for (const struct addrinfo *peer = peers; peer && failure; peer = peer->ai_next)
        if ((failure = connect_to(out, peer, timeout_seconds)) == 0)
            (void)getnameinfo(peer->ai_addr, peer->ai_addrlen, host, HF_HOST_BYTES, NULL, 0,
                              NI_NUMERICHOST);
    freeaddrinfo(peers);
    return failure;
}

static int bytes_passed(ssize_t length)
{
    if (length > 0)
        return (int)length;
    return length < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
}

int hf_system_read(int socket, char *bytes, size_t capacity)
{
    return bytes_passed(read(socket, bytes, HF_MIN(capacity, INT_MAX)));
}

int hf_system_write(int socket, hf_text bytes)
{
    return bytes.length ? bytes_passed(write(socket, bytes.data, HF_MIN(bytes.length, INT_MAX)))
                        : 0;
}

void hf_system_close(int socket)
{
    if (socket != HF_NO_SOCKET)
        close(socket);
}

static bool await_any(const int *sockets, size_t count, int milliseconds)
{
    struct pollfd *polled = HF_NEW(struct pollfd, count);
    for (size_t i = 0; i < count; i++)
        polled[i] = (struct pollfd){.fd = sockets[i], .events = POLLIN};
    bool has_news = poll(polled, (nfds_t)count, milliseconds) != 0;
    hf_free(polled);
    return has_news;
}

void hf_system_wait(const int *sockets, size_t count)
{
    (void)await_any(sockets, count, WAIT_MILLISECONDS);
}

bool hf_system_wait_briefly(const int *sockets, size_t count)
{
    return await_any(sockets, count, WAIT_MILLISECONDS / 10);
}
