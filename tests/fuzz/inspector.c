/*
 * Plays the input as an inspector's side of a connection. Its first byte says where it starts: at
 * the target list, at the handshake, at the first frame, or inside one message.
 */
#include "inspector/carriers/http.h"
#include "inspector/message.h"
#include "record/process/events.h"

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

/* As an agent's, so that every event is acted on. */
static void converse(const hf_connection *connection, const hf_address *address)
{
    hf_record_plan plan = {HF_RECORD_DIAGNOSIS, .timeout_seconds = 1};
    hf_process_family family = {.plan = &plan};
    hf_process_accept(&family, HF_NO_SOCKET);
    hf_process *process = family.processes.items[0];
    hf_inspector *inspector = &process->link.inspector;
    inspector->carrier.connection = *connection;
    hf_process_describe(process, hf_text_of("{}"));
    hf_error err;
    hf_sink reply = {0};
    hf_status status = hf_carrier_upgrade(&inspector->carrier, address, "/target", &err);
    for (int calls = 0; status == HF_OK && calls < 4; calls++) {
        status =
            hf_inspector_ask(hf_sink_reset(&reply), inspector, (hf_rpc){.method = "A.b"}, &err);
        (void)hf_message_part(hf_sink_contents(&reply), "result.profile");
    }
    hf_sink_free(&reply);
    inspector->carrier.is_websocket = false; /* nobody is there to say goodbye to */
    hf_process_end(process);
    hf_process_family_clear(&family);
}

static void choose_from_list(hf_connection *connection, const hf_address *address,
                             const char *wanted)
{
    hf_error err;
    hf_http_reply reply;
    hf_sink list = {0};
    hf_debuggee debuggee = {0};
    if (hf_http_get(&reply, connection, address, "/json/list", "", &err) == HF_OK &&
        hf_http_read_body(&list, connection, &reply, &err) == HF_OK)
        (void)hf_debuggee_choose(&debuggee, hf_sink_contents(&list), wanted, &err);
    hf_debuggee_clear(&debuggee);
    hf_sink_free(&list);
    hf_free(reply.head);
    hf_connection_close(connection);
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
    if (at == AT_LIST)
        choose_from_list(&connection, &address, data[0] & 4 ? "a" : NULL);
    else
        converse(&connection, &address);
    close(ends[1]);
    return 0;
}
