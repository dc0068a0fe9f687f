/*
 * The tracer is a thread that lives for one stop. When a tracer ends, for whatever reason, the
 * kernel releases all that it traced, even a thread that never stopped or one that has died.
 */
#include "direct/memory/stop.h"

#include "base/phase.h"
#include "direct/memory/process.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

/* A thread that waits for a disk cannot stop, and the others should not stand still for it. */
static const double PATIENCE_SECONDS = 2;
enum { POLL_MICROSECONDS = 50 };

typedef struct {
    int id;
    int signal; /* that it was about to receive */
} tracee;

typedef struct {
    hf_space *space;
    hf_job job;
    HF_ARRAY(tracee) tracees;
    hf_status status;
    hf_error *err;
} tracer;

hf_thread hf_thread_of(int id, const struct user_regs_struct *registers)
{
    const struct user_regs_struct *r = registers;
    return (hf_thread){id,
                       r->rsp,
                       r->rbp,
                       r->fs_base,
                       {r->rax, r->rbx, r->rcx, r->rdx, r->rsi, r->rdi, r->rbp, r->r8, r->r9,
                        r->r10, r->r11, r->r12, r->r13, r->r14, r->r15}};
}

static bool is_traced(const tracer *t, int id)
{
    for (size_t i = 0; i < t->tracees.count; i++)
        if (t->tracees.items[i].id == id)
            return true;
    return false;
}

/* All but the main thread. One that cannot be seized has just ended. */
static hf_status interrupt_new_threads(tracer *t)
{
    int pid = t->space->pid;
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return hf_fail_on_process(t->err, pid);
    for (struct dirent *entry; (entry = readdir(folder));) {
        int id = (int)strtol(entry->d_name, NULL, 10);
        if (id && id != pid && !is_traced(t, id) && ptrace(PTRACE_SEIZE, id, NULL, NULL) == 0) {
            (void)ptrace(PTRACE_INTERRUPT, id, NULL, NULL);
            HF_PUSH(&t->tracees, (tracee){id, 0});
        }
    }
    closedir(folder);
    return HF_OK;
}

/*
 * WNOWAIT leaves a signal that the thread was about to receive with the kernel, which delivers it
 * even if we are killed. It also leaves the exit status of our own child for whoever started it.
 */
static hf_status await_stop(tracer *t, tracee *thread, double deadline)
{
    siginfo_t event = {0};
    while (waitid(P_PID, (id_t)thread->id, &event,
                  WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
           !event.si_pid) {
        if (hf_now_seconds() > deadline)
            return hf_fail(
                t->err, HF_IO, HF_NO_OFFSET,
                "thread %d of process %d did not stop within %.0f seconds\nIt may be waiting for a disk. Try again.",
                thread->id, t->space->pid, PATIENCE_SECONDS);
        (void)usleep(POLL_MICROSECONDS);
    }
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, thread->id, NULL, &registers) != 0)
        return HF_OK; /* it has ended */
    if (event.si_status >> 8 != PTRACE_EVENT_STOP)
        thread->signal = event.si_status;
    HF_PUSH(&t->space->threads, hf_thread_of(thread->id, &registers));
    return HF_OK;
}

/*
 * The main thread stops last and resumes first, since a thread that we wake may take our CPU. But
 * it is seized first: in an `execve`, that would wait for us to let go of the others.
 */
static hf_status stop_threads(tracer *t)
{
    int pid = t->space->pid;
    if (ptrace(PTRACE_SEIZE, pid, NULL, NULL) != 0)
        return hf_fail_on_process(t->err, pid);
    hf_status status = interrupt_new_threads(t);
    (void)ptrace(PTRACE_INTERRUPT, pid, NULL, NULL);
    HF_PUSH(&t->tracees, (tracee){pid, 0});

    /* A thread may start another before it stops, so the list is read until nothing is new. */
    double deadline = hf_now_seconds() + PATIENCE_SECONDS;
    for (size_t stopped = 0; status == HF_OK && stopped < t->tracees.count;) {
        status = await_stop(t, &t->tracees.items[stopped++], deadline);
        if (status == HF_OK && stopped == t->tracees.count)
            status = interrupt_new_threads(t);
    }
    return status;
}

static void *trace(void *context)
{
    tracer *t = context;
    t->status = stop_threads(t);
    t->space->is_stopped = t->status == HF_OK;
    if (t->space->is_stopped)
        t->job.run(t->job.context);
    t->space->is_stopped = false;
    for (size_t i = t->tracees.count; i-- > 0;)
        (void)ptrace(PTRACE_DETACH, t->tracees.items[i].id, NULL, (long)t->tracees.items[i].signal);
    return NULL;
}

hf_status hf_while_stopped(hf_space *space, hf_job job, hf_error *err)
{
    /* Ctrl-Z has to wait, or the process would stand still for as long as we do. */
    sigset_t suspending;
    sigset_t before;
    sigemptyset(&suspending);
    sigaddset(&suspending, SIGTSTP);
    sigaddset(&suspending, SIGTTIN);
    sigaddset(&suspending, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &suspending, &before);

    space->threads.count = 0;
    tracer t = {.space = space, .job = job, .err = err};
    pthread_t thread;
    errno = pthread_create(&thread, NULL, trace, &t);
    if (errno)
        t.status = hf_fail_on_process(err, space->pid);
    else
        pthread_join(thread, NULL);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    hf_free(t.tracees.items);
    return t.status;
}
