/* A copy of this process that waits for its end. */
#include "system/system.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 1024 };

static void wait_and_act(int lifeline, int socket, hf_cleanup *cleanup, void *context)
{
    /* It runs none of our handlers, and keeps no other connection or pipe open. */
    sigset_t all;
    sigfillset(&all);
    (void)sigprocmask(SIG_SETMASK, &all, NULL);
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++)
        if (descriptor != lifeline && descriptor != socket)
            close(descriptor);
    char unused = 0;
    if (read(lifeline, &unused, 1) == 0)
        cleanup(context);
    _exit(0);
}

hf_standby hf_standby_start(int socket, hf_cleanup *cleanup, void *context)
{
    int ends[2];
    if (pipe(ends) != 0)
        return (hf_standby){0};
    (void)fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t id = fork();
    if (id <= 0)
        close(ends[1]);
    if (id == 0)
        wait_and_act(ends[0], socket, cleanup, context);
    close(ends[0]);
    if (id < 0)
        return (hf_standby){0};
    (void)setpgid(id, id); /* here, since our group may be killed before it first runs */
    return (hf_standby){id, ends[1]};
}

void hf_standby_cancel(hf_standby standby)
{
    if (!standby.id)
        return;
    (void)kill(standby.id, SIGKILL);
    (void)waitpid(standby.id, NULL, 0);
    close(standby.lifeline);
}
