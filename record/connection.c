#include "record/connection.h"

#include "base/phase.h"
#include "record/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { RECEIVE_BYTES = 1 << 16 };

hf_status hf_address_parse(hf_address *out, const char *text, hf_error *err)
{
    *out = (hf_address){0};
    hf_text rest = hf_text_of(text);
    bool is_websocket = hf_text_consume(&rest, "ws://");
    (void)hf_text_consume(&rest, "http://");
    hf_text authority = hf_text_split(&rest, '/');
    if (is_websocket && rest.length)
        out->path = rest.data - 1;

    size_t colon = hf_text_find_last(authority, hf_text_of(":"));
    hf_text host = hf_text_take(authority, colon == HF_NOT_FOUND ? 0 : colon);
    if (hf_text_ends(host, "]") && hf_text_consume(&host, "["))
        host.length--;
    if (!host.length)
        host = hf_text_of("127.0.0.1");
    uint64_t port = 0;
    hf_text digits = colon == HF_NOT_FOUND ? authority : hf_text_drop(authority, colon + 1);
    if (!hf_text_to_u64(&port, digits, 10) || port == 0 || port > UINT16_MAX ||
        host.length >= sizeof out->host || hf_text_contains(host, "@"))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "--inspect takes an address such as 127.0.0.1:9229, not '%s'", text);
    memcpy(out->host, host.data, host.length);
    out->port = (uint16_t)port;
    return HF_OK;
}

char *hf_address_format(const hf_address *address)
{
    return hf_format(strchr(address->host, ':') ? "[%s]:%u" : "%s:%u", address->host,
                     (unsigned)address->port);
}

static bool is_ready(const hf_connection *connection, short events)
{
    struct pollfd polled = {.fd = connection->descriptor, .events = events};
    return poll(&polled, 1, HF_POLL_MILLISECONDS) > 0;
}

static hf_status wait_for(const hf_connection *connection, short events, hf_error *err)
{
    double end_seconds = hf_now_seconds() + connection->timeout_seconds;
    while (hf_interrupts_so_far().count <= connection->tolerated_interrupts) {
        if (is_ready(connection, events))
            return HF_OK;
        if (hf_now_seconds() >= end_seconds)
            return hf_fail(err, HF_IO, HF_NO_OFFSET,
                           "timed out: no answer for %g s\nThe program may be stopped, or blocked "
                           "in native code. A large heap may need a longer --timeout.",
                           connection->timeout_seconds);
    }
    return hf_fail(err, HF_IO, HF_NO_OFFSET, "interrupted while waiting for an answer");
}

static hf_status fail_to_connect(int reason, hf_error *err)
{
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "cannot connect: %s\nStart the program with `node --inspect`, or open the "
                   "inspector of a running one with `kill -USR1 PID`.",
                   strerror(reason));
}

static hf_status connect_to(hf_connection *connection, const struct addrinfo *peer, hf_error *err)
{
    int descriptor = socket(peer->ai_family, peer->ai_socktype, peer->ai_protocol);
    connection->descriptor = descriptor;
    if (descriptor < 0 || fcntl(descriptor, F_SETFL, O_NONBLOCK) != 0 ||
        (connect(descriptor, peer->ai_addr, peer->ai_addrlen) != 0 && errno != EINPROGRESS))
        return fail_to_connect(errno, err);
    hf_status status = wait_for(connection, POLLOUT, err);
    int reason = 0;
    socklen_t size = sizeof reason;
    (void)getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &reason, &size);
    return reason ? fail_to_connect(reason, err) : status;
}

hf_status hf_connect(hf_connection *out, hf_address *address, double timeout_seconds, hf_error *err)
{
    *out = (hf_connection){.descriptor = -1, .timeout_seconds = timeout_seconds};
    char port[8];
    (void)snprintf(port, sizeof port, "%u", (unsigned)address->port);
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *peers = NULL;
    int failure = getaddrinfo(address->host, port, &wanted, &peers);
    if (failure)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot find this host: %s",
                       gai_strerror(failure));

    hf_status status = HF_IO;
    for (const struct addrinfo *peer = peers; peer && status != HF_OK; peer = peer->ai_next) {
        if (out->descriptor >= 0)
            close(out->descriptor);
        if ((status = connect_to(out, peer, err)) == HF_OK)
            (void)getnameinfo(peer->ai_addr, peer->ai_addrlen, address->host, sizeof address->host,
                              NULL, 0, NI_NUMERICHOST);
    }
    freeaddrinfo(peers);
    return status;
}

void hf_connection_close(hf_connection *connection)
{
    if (connection->descriptor >= 0)
        close(connection->descriptor);
    hf_sink_free(&connection->received);
    *connection = (hf_connection){.descriptor = -1};
}

static hf_status fail_as_closed(hf_error *err)
{
    return hf_fail(err, HF_TRUNCATED, HF_NO_OFFSET, "the connection closed");
}

hf_status hf_connection_send(hf_connection *connection, hf_text bytes, hf_error *err)
{
    while (bytes.length) {
        hf_status status = wait_for(connection, POLLOUT, err);
        if (status != HF_OK)
            return status;
        ssize_t sent = write(connection->descriptor, bytes.data, bytes.length);
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            return fail_as_closed(err);
        bytes = hf_text_drop(bytes, sent > 0 ? (size_t)sent : 0);
    }
    return HF_OK;
}

hf_status hf_connection_receive(hf_connection *connection, hf_error *err)
{
    hf_status status = wait_for(connection, POLLIN, err);
    if (status != HF_OK)
        return status;
    char bytes[RECEIVE_BYTES];
    ssize_t length = read(connection->descriptor, bytes, sizeof bytes);
    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return HF_OK;
    if (length <= 0)
        return fail_as_closed(err);
    if (connection->consumed == connection->received.length) {
        hf_sink_reset(&connection->received);
        connection->consumed = 0;
    }
    hf_sink_write(&connection->received, (hf_text){bytes, (size_t)length});
    return HF_OK;
}

bool hf_connection_has_news(const hf_connection *connection)
{
    return is_ready(connection, POLLIN);
}
