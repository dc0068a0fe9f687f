/* The C library's calls about the process and its terminal. */
#include "wasm/host.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Whether a read of standard input would return at once. */
HF_IMPORT(has_input)(void);

int isatty(int descriptor)
{
    return host_columns(descriptor) >= 0;
}

/* The only request is TIOCGWINSZ. */
int ioctl(int descriptor, int request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    struct winsize *size = va_arg(arguments, struct winsize *);
    va_end(arguments);
    int columns = hf_host_result(host_columns(descriptor));
    size->ws_col = (unsigned short)columns;
    return columns < 0 ? -1 : 0;
}

/* Node cannot wait for a file without its event loop, so a wait is a rest before a retry. */
int poll(struct pollfd files[], nfds_t count, int timeout_milliseconds)
{
    if (count == 1 && files[0].fd == STDIN_FILENO && timeout_milliseconds == 0)
        return hf_host_result(host_has_input());
    int rest_milliseconds = count && files[0].events == POLLOUT ? 1 : 5;
    (void)host_sleep(count ? rest_milliseconds : timeout_milliseconds);
    return (int)count;
}

int sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    (void)number, (void)action, (void)earlier;
    return hf_host_result(-ENOSYS);
}

int raise(int number)
{
    (void)number;
    abort();
}

/* With one thread and no signals, nothing could end the wait. */
int pause(void)
{
    abort();
}
