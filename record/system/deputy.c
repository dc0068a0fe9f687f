/* A copy of this process that waits for its end. */
#include "record/system.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void wait_and_act(int lifeline, hf_duty *duty, void *context)
{
    /* It runs none of our handlers, and keeps no reader of our output waiting. */
    sigset_t all;
    sigfillset(&all);
    (void)sigprocmask(SIG_SETMASK, &all, NULL);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    char unused = 0;
    if (read(lifeline, &unused, 1) == 0)
        duty(context);
    _exit(0);
}

hf_deputy hf_system_appoint(hf_duty *duty, void *context)
{
    int ends[2];
    if (pipe(ends) != 0)
        return (hf_deputy){0};
    (void)fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t id = fork();
    if (id <= 0)
        close(ends[1]);
    if (id == 0)
        wait_and_act(ends[0], duty, context);
    close(ends[0]);
    if (id < 0)
        return (hf_deputy){0};
    (void)setpgid(id, id); /* here, since our group may be killed before it first runs */
    return (hf_deputy){id, ends[1]};
}

void hf_system_dismiss(hf_deputy deputy)
{
    if (!deputy.id)
        return;
    (void)kill(deputy.id, SIGKILL);
    (void)waitpid(deputy.id, NULL, 0);
    close(deputy.lifeline);
}
