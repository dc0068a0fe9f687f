#include "inspector/carriers/carrier.h"

#include "base/map.h"
#include "base/phase.h"
#include "inspector/carriers/http.h"

#include <inttypes.h>

/* The key only shows that the other side speaks WebSocket, so a fixed one saves us SHA-1. */
#define KEY "aGVhcGZsYW1lLXJlY29yZA=="
#define ANSWER_TO_KEY "AN6R7ytHGAnFF3GAxJa+R+YrSAA="

#define NORMAL_CLOSURE "\x03\xE8" /* status 1000 */

enum { SWITCHING_PROTOCOLS = 101 };
enum { READS_AT_A_TIME = 64 }; /* so that one long snapshot does not keep the others waiting */

hf_carrier hf_carrier_of_lines(int socket, double timeout_seconds)
{
    return (hf_carrier){.connection = {socket, .timeout_seconds = timeout_seconds}};
}

hf_status hf_carrier_upgrade(hf_carrier *carrier, const hf_address *address, const char *path,
                             hf_error *err)
{
    hf_http_reply reply;
    hf_status status = hf_http_get(&reply, &carrier->connection, address, path,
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
    carrier->is_websocket = status == HF_OK;
    carrier->mask_seed = (uint64_t)(hf_now_seconds() * 1e9);
    hf_free(reply.head);
    return status;
}

static hf_status send_as(hf_carrier *carrier, hf_ws_type type, hf_text payload, hf_error *err)
{
    hf_sink bytes = {0};
    /* Masks guard proxies from a page's scripts. Our messages are our own, so any will do. */
    if (carrier->is_websocket) {
        hf_ws_write(&bytes, type, payload, (uint32_t)hf_mix(++carrier->mask_seed));
    } else {
        hf_sink_write(&bytes, payload);
        hf_sink_putc(&bytes, '\n');
    }
    hf_status status = hf_connection_send(&carrier->connection, hf_sink_contents(&bytes), err);
    hf_sink_free(&bytes);
    return status;
}

hf_status hf_carrier_send(hf_carrier *carrier, hf_text message, hf_error *err)
{
    return send_as(carrier, HF_WS_TEXT, message, err);
}

void hf_carrier_close(hf_carrier *carrier)
{
    hf_error unimportant;
    if (carrier->is_websocket)
        (void)send_as(carrier, HF_WS_CLOSE, hf_text_of(NORMAL_CLOSURE), &unimportant);
    carrier->is_websocket = false;
    hf_connection_close(&carrier->connection);
    hf_ws_reader_clear(&carrier->frames);
    hf_sink_free(&carrier->line);
}

static hf_status read_frames(hf_carrier *carrier, hf_text bytes, hf_message_handler *handler,
                             void *context, hf_error *err)
{
    while (bytes.length) {
        hf_text payload = {0};
        hf_error unimportant; /* if a pong cannot be sent, the next receive will say why */
        hf_ws_type type = hf_ws_read(&payload, &carrier->frames, &bytes);
        if (type == HF_WS_TEXT)
            handler(context, payload);
        if (type == HF_WS_PING)
            (void)send_as(carrier, HF_WS_PONG, payload, &unimportant);
        if (type == HF_WS_CLOSE)
            return hf_fail_as_closed(err);
        if (type == HF_WS_INVALID)
            return hf_fail(
                err, HF_MALFORMED, HF_NO_OFFSET,
                "the inspector sent an invalid WebSocket frame, or a message of over 1 GB");
    }
    return HF_OK;
}

static void read_lines(hf_carrier *carrier, hf_text bytes, hf_message_handler *handler,
                       void *context)
{
    while (hf_text_contains(bytes, "\n")) {
        hf_sink_write(&carrier->line, hf_text_split(&bytes, '\n'));
        handler(context, hf_sink_contents(&carrier->line));
        hf_sink_reset(&carrier->line);
    }
    hf_sink_write(&carrier->line, bytes);
}

hf_status hf_carrier_receive(hf_carrier *carrier, hf_message_handler *handler, void *context,
                             hf_error *err)
{
    hf_connection *connection = &carrier->connection;
    hf_status status = HF_OK;
    for (int reads = 0; status == HF_OK && reads < READS_AT_A_TIME; reads++) {
        if (!hf_connection_unread(connection).length && !hf_connection_take_in(connection))
            return connection->has_closed ? hf_fail_as_closed(err) : HF_OK;
        hf_text bytes = hf_connection_unread(connection);
        connection->consumed += bytes.length;
        if (carrier->is_websocket)
            status = read_frames(carrier, bytes, handler, context, err);
        else
            read_lines(carrier, bytes, handler, context);
    }
    return status;
}
