/*
 * Plays the input as an inspector's side of a connection. Its first byte says where it starts: at
 * the target list, at the handshake, at the first frame, or inside one message.
 */
#include "record/inspector/debuggees.h"
#include "record/inspector/session.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef enum { AT_LIST, AT_HANDSHAKE, AT_FRAME, IN_MESSAGE, START_COUNT } start;

static void write_prelude(hf_sink *bytes, start at, size_t length)
{
    if (at >= AT_FRAME)
        hf_sink_puts(bytes, "HTTP/1.1 101 OK\r\n"
                            "Sec-WebSocket-Accept: AN6R7ytHGAnFF3GAxJa+R+YrSAA=\r\n\r\n");
    if (at != IN_MESSAGE)
        return;
    hf_sink_putc(bytes, '\x81');
    if (length >= 126) {
        hf_sink_putc(bytes, 126);
        hf_sink_putc(bytes, (char)(length >> 8));
    }
    hf_sink_putc(bytes, (char)length);
}

static void converse(hf_connection *connection, const hf_address *address)
{
    hf_error err;
    hf_websocket *socket = NULL;
    if (hf_websocket_open(&socket, connection, address, "/target", &err) != HF_OK)
        return;
    hf_inspector *inspector = hf_inspector_new(socket);
    hf_sink out = {0};
    hf_inspector_request request = {"A.b", .member = "profile", .member_out = &out,
                                    .chunks_out = &out};
    for (int calls = 0; calls < 4; calls++)
        (void)hf_inspector_call(inspector, request, &err);
    hf_sink_free(&out);
    hf_inspector_free(inspector);
    hf_websocket_free(socket);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int ends[2];
    if (size == 0 || size > UINT16_MAX)
        return 0;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || shutdown(ends[1], SHUT_WR) != 0)
        abort();

    /* The input has all arrived, and then the other side has closed. */
    start at = (start)(data[0] % START_COUNT);
    hf_connection connection = {.socket = ends[0]};
    write_prelude(&connection.received, at, size - 1);
    hf_sink_write(&connection.received, (hf_text){(const char *)data + 1, size - 1});
    hf_address address = {.host = "127.0.0.1", .port = 1};
    if (at == AT_LIST) {
        hf_debuggee debuggee;
        hf_error err;
        (void)hf_debuggee_find(&debuggee, &connection, &address, data[0] & 4 ? "a" : NULL, &err);
        hf_debuggee_clear(&debuggee);
    } else {
        converse(&connection, &address);
    }
    hf_connection_close(&connection);
    close(ends[1]);
    return 0;
}
