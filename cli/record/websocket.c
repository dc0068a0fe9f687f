#include "cli/record/websocket.h"

#include "base/map.h"
#include "base/phase.h"
#include "cli/record/http.h"

#include <inttypes.h>
#include <wslay/wslay.h>

/* The key only shows that the other side speaks WebSocket, so a fixed one saves us SHA-1. */
#define KEY "aGVhcGZsYW1lLXJlY29yZA=="
#define ANSWER_TO_KEY "AN6R7ytHGAnFF3GAxJa+R+YrSAA="

enum { SWITCHING_PROTOCOLS = 101, MAX_MESSAGE_BYTES = 1 << 30 };

struct hf_websocket {
    hf_connection *connection;
    wslay_event_context_ptr frames;
    hf_sink unsent;
    uint64_t mask_seed;
    hf_message_handler *handler;
    void *context;
};

static ssize_t give_received(wslay_event_context_ptr frames, uint8_t *out, size_t capacity,
                             int flags, void *self)
{
    (void)flags;
    hf_connection *connection = ((hf_websocket *)self)->connection;
    hf_text bytes = hf_text_take(hf_connection_unread(connection), capacity);
    if (!bytes.length) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(out, bytes.data, bytes.length);
    connection->consumed += bytes.length;
    return (ssize_t)bytes.length;
}

static ssize_t take_unsent(wslay_event_context_ptr frames, const uint8_t *bytes, size_t length,
                           int flags, void *self)
{
    (void)frames, (void)flags;
    hf_sink_write(&((hf_websocket *)self)->unsent, (hf_text){(const char *)bytes, length});
    return (ssize_t)length;
}

/* Masks guard proxies from a page's scripts. Our messages are our own, so any will do. */
static int make_mask(wslay_event_context_ptr frames, uint8_t *out, size_t length, void *self)
{
    (void)frames;
    for (size_t i = 0; i < length; i++)
        out[i] = (uint8_t)hf_mix(++((hf_websocket *)self)->mask_seed);
    return 0;
}

static void on_message(wslay_event_context_ptr frames,
                       const struct wslay_event_on_msg_recv_arg *message, void *self)
{
    (void)frames;
    const hf_websocket *socket = self;
    if (message->opcode == WSLAY_TEXT_FRAME)
        socket->handler(socket->context,
                        (hf_text){(const char *)message->msg, message->msg_length});
}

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
    static const struct wslay_event_callbacks callbacks = {.recv_callback = give_received,
                                                           .send_callback = take_unsent,
                                                           .genmask_callback = make_mask,
                                                           .on_msg_recv_callback = on_message};
    *out = NULL;
    hf_status status = upgrade(connection, address, path, err);
    if (status != HF_OK)
        return status;
    hf_websocket *socket = HF_NEW(hf_websocket, 1);
    *socket = (hf_websocket){connection, .mask_seed = (uint64_t)(hf_now_seconds() * 1e9)};
    if (wslay_event_context_client_init(&socket->frames, &callbacks, socket) != 0) {
        hf_free(socket);
        return hf_fail(err, HF_LIMIT, HF_NO_OFFSET, "out of memory");
    }
    wslay_event_config_set_max_recv_msg_length(socket->frames, MAX_MESSAGE_BYTES);
    *out = socket;
    return HF_OK;
}

static hf_status flush(hf_websocket *socket, hf_error *err)
{
    (void)wslay_event_send(socket->frames);
    hf_status status =
        hf_connection_send(socket->connection, hf_sink_contents(&socket->unsent), err);
    hf_sink_reset(&socket->unsent);
    return status;
}

void hf_websocket_close(hf_websocket *socket)
{
    if (!socket)
        return;
    hf_error unimportant;
    (void)wslay_event_queue_close(socket->frames, WSLAY_CODE_NORMAL_CLOSURE, NULL, 0);
    (void)flush(socket, &unimportant);
    wslay_event_context_free(socket->frames);
    hf_sink_free(&socket->unsent);
    hf_free(socket);
}

static hf_status fail_as_ended(const hf_websocket *socket, hf_error *err)
{
    if (wslay_event_get_close_received(socket->frames))
        return hf_fail(err, HF_TRUNCATED, HF_NO_OFFSET, "the connection closed");
    return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                   "the inspector sent an invalid WebSocket frame, or a message of over 1 GB");
}

hf_status hf_websocket_send(hf_websocket *socket, hf_text message, hf_error *err)
{
    struct wslay_event_msg frame = {WSLAY_TEXT_FRAME, (const uint8_t *)message.data,
                                    message.length};
    if (wslay_event_queue_msg(socket->frames, &frame) != 0)
        return fail_as_ended(socket, err);
    return flush(socket, err);
}

hf_status hf_websocket_receive(hf_websocket *socket, hf_message_handler *handler, void *context,
                               hf_error *err)
{
    if (!wslay_event_get_read_enabled(socket->frames))
        return fail_as_ended(socket, err);
    if (!hf_connection_unread(socket->connection).length) {
        hf_status status = hf_connection_receive(socket->connection, err);
        if (status != HF_OK)
            return status;
    }
    socket->handler = handler;
    socket->context = context;
    if (wslay_event_recv(socket->frames) != 0)
        return fail_as_ended(socket, err);
    /* The answer to a ping. If it cannot be sent, the next receive will say why. */
    hf_error unimportant;
    (void)flush(socket, &unimportant);
    return HF_OK;
}
