#include "record/control.h"

#include "record/folder.h"
#include "record/system.h"

#include <unistd.h>

enum { READ_BYTES = 1 << 16 };

static hf_status listen_in(hf_control *control, const char *parent, hf_error *err)
{
    hf_status status = hf_folder_create(&control->folder, parent, err);
    if (status != HF_OK)
        return status;
    int failure = hf_system_listen(&control->listener, &control->address, control->folder);
    if (failure)
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot make a socket in %s: %s", parent,
                       strerror(failure));
    return HF_OK;
}

hf_status hf_control_open(hf_control *out, hf_line_handler *handler, void *context, hf_error *err)
{
    const hf_control closed = {.listener = HF_NO_SOCKET, .handler = handler, .context = context};
    *out = closed;
    if (listen_in(out, hf_system_temporary_folder(true), err) == HF_OK &&
        hf_node_can_name(out->folder))
        return HF_OK;
    hf_control_close(out);
    *out = closed;
    return listen_in(out, hf_system_temporary_folder(false), err);
}

static void clear_peer(hf_peer *peer)
{
    hf_system_close(peer->socket);
    hf_sink_free(&peer->unread);
    hf_sink_free(&peer->unsent);
}

void hf_control_close(hf_control *control)
{
    for (size_t i = 0; i < control->peers.count; i++)
        clear_peer(&control->peers.items[i]);
    hf_system_close(control->listener);
    if (control->address)
        (void)unlink(control->address);
    if (control->folder)
        (void)rmdir(control->folder);
    hf_free(control->peers.items);
    hf_free(control->address);
    hf_free(control->folder);
    *control = (hf_control){.listener = HF_NO_SOCKET};
}

static void drop_start(hf_sink *buffer, size_t length)
{
    if (length)
        memmove(buffer->data, buffer->data + length, buffer->length -= length);
}

static void send_what_fits(hf_peer *peer)
{
    int sent = hf_system_write(peer->socket, hf_sink_contents(&peer->unsent));
    drop_start(&peer->unsent, sent < 0 ? peer->unsent.length : (size_t)sent);
}

static void hear(const hf_control *control, hf_peer *peer, hf_text line)
{
    hf_text verb = hf_text_split(&line, ' ');
    if (hf_text_is(verb, "hello"))
        (void)hf_text_to_u64(&peer->process, hf_text_split(&line, ' '), 10);
    if (!hf_text_is(verb, "done"))
        control->handler(control->context, peer, verb, line);
    else if (peer->unanswered_orders)
        peer->unanswered_orders--;
}

/* False once the process has gone. */
static bool listen_to(const hf_control *control, hf_peer *peer)
{
    char bytes[READ_BYTES];
    int length = 0;
    while ((length = hf_system_read(peer->socket, bytes, sizeof bytes)) > 0) {
        hf_text rest = {bytes, (size_t)length};
        while (hf_text_contains(rest, "\n")) {
            hf_sink_write(&peer->unread, hf_text_split(&rest, '\n'));
            hear(control, peer, hf_sink_contents(&peer->unread));
            hf_sink_reset(&peer->unread);
        }
        hf_sink_write(&peer->unread, rest);
    }
    return length == 0;
}

static void wait_for_news(const hf_control *control, int other_socket)
{
    HF_ARRAY(int) sockets = {0};
    HF_PUSH(&sockets, control->listener);
    if (other_socket != HF_NO_SOCKET)
        HF_PUSH(&sockets, other_socket);
    for (size_t i = 0; i < control->peers.count; i++)
        HF_PUSH(&sockets, control->peers.items[i].socket);
    hf_system_wait(sockets.items, sockets.count);
    hf_free(sockets.items);
}

void hf_control_poll(hf_control *control, int other_socket)
{
    wait_for_news(control, other_socket);
    for (int socket = 0; (socket = hf_system_accept(control->listener)) != HF_NO_SOCKET;)
        HF_PUSH(&control->peers, (hf_peer){.socket = socket});
    for (size_t i = 0; i < control->peers.count;) {
        hf_peer *peer = &control->peers.items[i];
        send_what_fits(peer);
        if (listen_to(control, peer)) {
            i++;
            continue;
        }
        hear(control, peer, hf_text_of("bye"));
        clear_peer(peer);
        *peer = control->peers.items[--control->peers.count];
    }
}

void hf_control_order(hf_control *control, uint64_t process, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = hf_vformat(format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < control->peers.count; i++) {
        hf_peer *peer = &control->peers.items[i];
        if (process != HF_EVERY_PROCESS && peer->process != process)
            continue;
        hf_sink_printf(&peer->unsent, "%s\n", line);
        peer->unanswered_orders++;
        send_what_fits(peer);
    }
    hf_free(line);
}

bool hf_control_is_idle(const hf_control *control)
{
    for (size_t i = 0; i < control->peers.count; i++)
        if (control->peers.items[i].unanswered_orders)
            return false;
    return true;
}

bool hf_control_reaches(const hf_control *control, uint64_t process)
{
    for (size_t i = 0; i < control->peers.count; i++)
        if (control->peers.items[i].process == process)
            return true;
    return false;
}
