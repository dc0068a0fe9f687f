#include "inspector/carriers/connection.h"

#include "base/phase.h"

#include <errno.h>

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

hf_status hf_connect(hf_connection *out, hf_address *address, double timeout_seconds, hf_error *err)
{
    *out = (hf_connection){.timeout_seconds = timeout_seconds};
    int failure = hf_system_connect(&out->socket, address->host, address->port, timeout_seconds);
    if (failure == ENOENT)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot find this host");
    if (failure)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "cannot connect: %s\nStart the program with `node --inspect`, or give "
                       "--pid for one that is running on this machine.",
                       strerror(failure));
    return HF_OK;
}

void hf_connection_close(hf_connection *connection)
{
    hf_system_close(connection->socket);
    hf_sink_free(&connection->received);
    *connection = (hf_connection){.socket = HF_NO_SOCKET};
}

hf_status hf_fail_as_closed(hf_error *err)
{
    return hf_fail(err, HF_TRUNCATED, HF_NO_OFFSET, "the connection closed");
}

hf_status hf_check_patience(double since_seconds, double timeout_seconds, hf_error *err)
{
    /* The first interrupt ends a recording, which may still have to be fetched. */
    if (hf_interrupts_so_far().count > 1)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "interrupted while waiting for an answer");
    if (hf_now_seconds() - since_seconds >= timeout_seconds)
        return hf_fail(err, HF_IO, HF_NO_OFFSET,
                       "timed out: no answer for %g s\nThe program may be stopped, or blocked "
                       "in native code. A large heap may need a longer --timeout.",
                       timeout_seconds);
    return HF_OK;
}

hf_status hf_connection_send(hf_connection *connection, hf_text bytes, hf_error *err)
{
    hf_status status = HF_OK;
    for (double since_seconds = hf_now_seconds(); status == HF_OK && bytes.length;) {
        int sent = hf_system_write(connection->socket, bytes);
        if (sent < 0)
            return hf_fail_as_closed(err);
        bytes = hf_text_drop(bytes, (size_t)sent);
        if (sent == 0 &&
            (status = hf_check_patience(since_seconds, connection->timeout_seconds, err)) == HF_OK)
            hf_system_wait(NULL, 0);
    }
    return status;
}

bool hf_connection_take_in(hf_connection *connection)
{
    char bytes[RECEIVE_BYTES];
    int length = hf_system_read(connection->socket, bytes, sizeof bytes);
    connection->has_closed = length < 0;
    if (length <= 0)
        return false;
    if (connection->consumed == connection->received.length) {
        hf_sink_reset(&connection->received);
        connection->consumed = 0;
    }
    hf_sink_write(&connection->received, (hf_text){bytes, (size_t)length});
    return true;
}

hf_status hf_connection_receive(hf_connection *connection, hf_error *err)
{
    double since_seconds = hf_now_seconds();
    while (!hf_connection_take_in(connection)) {
        hf_status status = connection->has_closed
                               ? hf_fail_as_closed(err)
                               : hf_check_patience(since_seconds, connection->timeout_seconds, err);
        if (status != HF_OK)
            return status;
        hf_system_wait(&connection->socket, 1);
    }
    return HF_OK;
}
