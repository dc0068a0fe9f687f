#include "record/control.h"

#include "base/sink.h"
#include "record/folder.h"
#include "record/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static bool address_in(struct sockaddr_un *address, const char *folder)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path, sizeof address->sun_path, "%s/control", folder);
    return length > 0 && (size_t)length < sizeof address->sun_path;
}

bool hf_control_fits(const char *folder)
{
    struct sockaddr_un address;
    return address_in(&address, folder);
}

hf_status hf_control_open(hf_control *out, const char *folder, hf_error *err)
{
    struct sockaddr_un address;
    (void)address_in(&address, folder);
    *out = (hf_control){.listener = socket(AF_UNIX, SOCK_STREAM, 0)};
    if (out->listener < 0 || fcntl(out->listener, F_SETFD, FD_CLOEXEC) != 0 ||
        fcntl(out->listener, F_SETFL, O_NONBLOCK) != 0 ||
        bind(out->listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(out->listener, SOMAXCONN) != 0)
        return hf_fail_on_file(err, "make a socket", address.sun_path);
    return HF_OK;
}

void hf_control_close(hf_control *control)
{
    for (size_t i = 0; i < control->watchers.count; i++)
        close(control->watchers.items[i].descriptor);
    if (control->listener >= 0)
        close(control->listener);
    hf_free(control->watchers.items);
    *control = (hf_control){.listener = -1};
}

/* False once the process has gone. */
static bool listen_to(hf_watcher *watcher)
{
    char bytes[256];
    ssize_t length = read(watcher->descriptor, bytes, sizeof bytes);
    for (ssize_t i = 0; i < length; i++) {
        if (bytes[i] != '\n' && !watcher->introduced)
            watcher->process = watcher->process * 10 + (uint64_t)(bytes[i] - '0');
        else if (!watcher->introduced)
            watcher->introduced = true;
        else if (bytes[i] == '\n' && watcher->unanswered_orders)
            watcher->unanswered_orders--;
    }
    return length > 0 || (length < 0 && (errno == EAGAIN || errno == EINTR));
}

void hf_control_poll(hf_control *control)
{
    size_t count = control->watchers.count;
    struct pollfd *polled = HF_NEW(struct pollfd, count + 1);
    for (size_t i = 0; i <= count; i++) {
        int descriptor = i < count ? control->watchers.items[i].descriptor : control->listener;
        polled[i] = (struct pollfd){.fd = descriptor, .events = POLLIN};
    }
    (void)poll(polled, (nfds_t)count + 1, HF_POLL_MILLISECONDS);

    control->watchers.count = 0;
    for (size_t i = 0; i < count; i++) {
        hf_watcher watcher = control->watchers.items[i];
        if (!polled[i].revents || listen_to(&watcher))
            HF_PUSH(&control->watchers, watcher);
        else
            close(watcher.descriptor);
    }
    for (int descriptor = 0; (descriptor = accept(control->listener, NULL, NULL)) >= 0;)
        HF_PUSH(&control->watchers, (hf_watcher){.descriptor = descriptor});
    hf_free(polled);
}

void hf_control_order(hf_control *control, const char *format, ...)
{
    hf_sink line = {0};
    va_list arguments;
    va_start(arguments, format);
    hf_sink_vprintf(&line, format, arguments);
    va_end(arguments);
    hf_sink_putc(&line, '\n');
    for (size_t i = 0; i < control->watchers.count; i++) {
        hf_watcher *watcher = &control->watchers.items[i];
        if (write(watcher->descriptor, line.data, line.length) == (ssize_t)line.length)
            watcher->unanswered_orders++;
    }
    hf_sink_free(&line);
}

bool hf_control_is_idle(const hf_control *control)
{
    for (size_t i = 0; i < control->watchers.count; i++)
        if (control->watchers.items[i].unanswered_orders)
            return false;
    return true;
}

bool hf_control_reaches(const hf_control *control, pid_t process)
{
    for (size_t i = 0; i < control->watchers.count; i++)
        if (control->watchers.items[i].process == (uint64_t)process)
            return true;
    return false;
}
