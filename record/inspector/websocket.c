#include "record/inspector/websocket.h"

#include "base/map.h"
#include "base/phase.h"
#include "record/inspector/http.h"
#include "record/inspector/websocket_frames.h"

#include <inttypes.h>

/* The key only shows that the other side speaks WebSocket, so a fixed one saves us SHA-1. */
#define KEY "aGVhcGZsYW1lLXJlY29yZA=="
#define ANSWER_TO_KEY "AN6R7ytHGAnFF3GAxJa+R+YrSAA="

#define NORMAL_CLOSURE "\x03\xE8" /* status 1000 */

enum { SWITCHING_PROTOCOLS = 101 };

struct hf_websocket {
    hf_connection *connection;
    hf_ws_reader reader;
    hf_ws_type last_read;
    uint64_t mask_seed;
};

static hf_status upgrade(hf_connection *connection, const hf_address *address, const char *path,
                         hf_error *err)
{
    hf_http_reply reply;
    hf_status status = hf_http_get(&reply, connection, address, path,
                                   "Upgrade: websocket\r\nConnection: Upgrade\r\n"
                                   "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: " KEY "\r\n",
                                   err);
    if (status == HF_OK && reply.code != SWITCHING_PROTOCOLS)
        status = hf_fail(err, HF_IO, HF_NO_OFFSET,
                         "the inspector refused the connection, with HTTP status %" PRIu64
                         "\nThe target may have closed, or have another id by now.",
                         reply.code);
    if (status == HF_OK &&
        !hf_text_is(hf_http_header(&reply, "Sec-WebSocket-Accept"), ANSWER_TO_KEY))
        status = hf_fail_as_no_inspector(err, "its WebSocket handshake is wrong");
    hf_free(reply.head);
    return status;
}

hf_status hf_websocket_open(hf_websocket **out, hf_connection *connection,
                            const hf_address *address, const char *path, hf_error *err)
{
    *out = NULL;
    hf_status status = upgrade(connection, address, path, err);
    if (status != HF_OK)
        return status;
    hf_websocket *socket = HF_NEW(hf_websocket, 1);
    *socket = (hf_websocket){connection, .mask_seed = (uint64_t)(hf_now_seconds() * 1e9)};
    *out = socket;
    return HF_OK;
}

static hf_status send_frame(hf_websocket *socket, hf_ws_type type, hf_text payload, hf_error *err)
{
    /* Masks guard proxies from a page's scripts. Our messages are our own, so any will do. */
    hf_sink frame = {0};
    hf_ws_write(&frame, type, payload, (uint32_t)hf_mix(++socket->mask_seed));
    hf_status status = hf_connection_send(socket->connection, hf_sink_contents(&frame), err);
    hf_sink_free(&frame);
    return status;
}

void hf_websocket_send_close(hf_websocket *socket)
{
    hf_error unimportant;
    (void)send_frame(socket, HF_WS_CLOSE, hf_text_of(NORMAL_CLOSURE), &unimportant);
}

void hf_websocket_free(hf_websocket *socket)
{
    hf_ws_reader_clear(&socket->reader);
    hf_free(socket);
}

static bool has_ended(const hf_websocket *socket)
{
    return socket->last_read == HF_WS_CLOSE || socket->last_read == HF_WS_INVALID;
}

static hf_status fail_as_ended(const hf_websocket *socket, hf_error *err)
{
    if (socket->last_read == HF_WS_CLOSE)
        return hf_fail(err, HF_TRUNCATED, HF_NO_OFFSET, "the connection closed");
    return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                   "the inspector sent an invalid WebSocket frame, or a message of over 1 GB");
}

hf_status hf_websocket_send(hf_websocket *socket, hf_text message, hf_error *err)
{
    return has_ended(socket) ? fail_as_ended(socket, err)
                             : send_frame(socket, HF_WS_TEXT, message, err);
}

bool hf_websocket_has_news(hf_websocket *socket)
{
    if (has_ended(socket) || hf_connection_has_news(socket->connection))
        return true;
    hf_system_wait(&socket->connection->socket, 1);
    return hf_connection_has_news(socket->connection);
}

hf_status hf_websocket_receive(hf_websocket *socket, hf_message_handler *handler, void *context,
                               hf_error *err)
{
    hf_connection *connection = socket->connection;
    if (has_ended(socket))
        return fail_as_ended(socket, err);
    if (!hf_connection_unread(connection).length) {
        hf_status status = hf_connection_receive(connection, err);
        if (status != HF_OK)
            return status;
    }
    hf_text bytes = hf_connection_unread(connection);
    connection->consumed += bytes.length;
    while (bytes.length && !has_ended(socket)) {
        hf_text payload = {0};
        hf_error unimportant; /* if a pong cannot be sent, the next receive will say why */
        socket->last_read = hf_ws_read(&payload, &socket->reader, &bytes);
        if (socket->last_read == HF_WS_TEXT)
            handler(context, payload);
        else if (socket->last_read == HF_WS_PING)
            (void)send_frame(socket, HF_WS_PONG, payload, &unimportant);
    }
    return HF_OK;
}
