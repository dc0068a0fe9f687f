#include "direct/learn/child.h"

#include "heapsnap/read/read.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern const hf_text hf_embedded_heapflame_calibration_js;

/* A script takes under a second, unless the machine is very busy. */
enum { PATIENCE_SECONDS = 120 };

/* A scavenge of the script's heap lasts a little longer than this, so a watcher sees it. */
enum { WATCH_NANOSECONDS = 100 * 1000, WAIT_NANOSECONDS = 2 * 1000 * 1000 };

/* Descriptors that we open, or that a shell hands down, are far below this. */
enum { DESCRIPTOR_LIMIT = 4096 };

/* If the program's container runs out of memory meanwhile, the kernel is to kill this child. */
static void volunteer_for_oom_killer(void)
{
    int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (score >= 0 && write(score, "1000", 4) < 0)
        close(score);
}

/* In the forked child. Returns only on failure, with what it could not do. */
static const char *become_node(const hf_launch *launch, char *const *words, char *const *variables,
                               pid_t parent)
{
    for (int descriptor = STDERR_FILENO + 1; descriptor < DESCRIPTOR_LIMIT; descriptor++)
        (void)fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    volunteer_for_oom_killer();
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    (void)setsid(); /* away from the terminal, and from its Ctrl-C */

    if (launch->root >= 0 && (fchdir(launch->root) != 0 || chroot(".") != 0))
        return "enter the program's file system";
    if (chdir("/") != 0)
        return "enter the root folder";
    if (launch->user != geteuid() &&
        (setgroups(0, NULL) != 0 || setgid(launch->group) != 0 || setuid(launch->user) != 0))
        return "give up root's rights";
    /* A change of user would clear the signal, so this comes after it. */
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 ||
        getppid() != parent)
        return "tie the child to heapflame";
    fexecve(launch->binary, words, variables);
    return "start it";
}

hf_status hf_node_child_start(hf_node_child *out, const hf_launch *launch, const char *script,
                              hf_error *err)
{
    hf_text source = hf_embedded_heapflame_calibration_js;
    int input = memfd_create("script", MFD_CLOEXEC);
    int output = memfd_create("snapshot", MFD_CLOEXEC);
    int complaints = memfd_create("complaints", MFD_CLOEXEC);
    char limit[64];
    (void)snprintf(limit, sizeof limit, "--max-old-space-size=%d", HF_CHILD_HEAP_MEBIBYTES);
    const char *words[] = {"node", "--expose-gc", limit, "-", script, NULL};
    char *variables[] = {hf_format("LD_LIBRARY_PATH=%s", launch->library_path), NULL};
    bool is_ready = output >= 0 && complaints >= 0 &&
                    pwrite(input, source.data, source.length, 0) == (ssize_t)source.length;

    pid_t parent = getpid();
    pid_t pid = is_ready ? fork() : -1;
    if (pid == 0) {
        if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
            dup2(complaints, STDERR_FILENO) >= 0) {
            const char *failed = become_node(launch, (char *const *)words, variables, parent);
            (void)dprintf(STDERR_FILENO, "cannot %s: %s", failed, strerror(errno));
        }
        _exit(1);
    }

    hf_status status = HF_OK;
    *out = (hf_node_child){0};
    if (pid > 0) {
        *out = (hf_node_child){.pid = pid, .output = output, .complaints = complaints};
    } else {
        status = hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot run it: %s", strerror(errno));
        close(output);
        close(complaints);
    }
    close(input);
    hf_free(variables[0]);
    return status;
}

static hf_status fail_on_end(const hf_node_child *child, int ending, hf_error *err)
{
    char said[400];
    ssize_t length = pread(child->complaints, said, sizeof said, 0);
    hf_text words = hf_text_trim((hf_text){said, (size_t)HF_MAX(length, 0)});
    words = hf_text_split(&words, '\n');
    if (!words.length)
        words = hf_text_of(WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it ended at once");
    return hf_fail(err, HF_IO, HF_NO_OFFSET, "it did not run heapflame's script (%.*s)",
                   HF_TEXT_ARGS(words));
}

static time_t seconds_now(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

static hf_status watch_until_stop(hf_node_child *child, void (*watch)(void *context), void *context,
                                  hf_error *err)
{
    const struct timespec pause = {.tv_nsec = watch ? WATCH_NANOSECONDS : WAIT_NANOSECONDS};
    for (time_t start = seconds_now(); seconds_now() - start < PATIENCE_SECONDS;) {
        int ending = 0;
        pid_t changed = waitpid(child->pid, &ending, WNOHANG | WUNTRACED);
        if (changed > 0 && WIFSTOPPED(ending))
            return HF_OK;
        if (changed != 0) {
            child->has_ended = true;
            return fail_on_end(child, ending, err);
        }
        if (watch)
            watch(context);
        (void)nanosleep(&pause, NULL);
    }
    return hf_fail(err, HF_IO, HF_NO_OFFSET, "it did not finish heapflame's script in %d seconds",
                   PATIENCE_SECONDS);
}

hf_status hf_node_child_wait(hf_node_child *child, hf_error *err)
{
    return watch_until_stop(child, NULL, NULL, err);
}

hf_status hf_node_child_resume(hf_node_child *child, void (*watch)(void *context), void *context,
                               hf_error *err)
{
    (void)kill(child->pid, SIGCONT);
    return watch_until_stop(child, watch, context, err);
}

hf_status hf_node_child_snapshot(hf_graph **out, const hf_node_child *child, hf_error *err)
{
    (void)lseek(child->output, 0, SEEK_SET);
    hf_source *source = hf_source_from_descriptor(fcntl(child->output, F_DUPFD_CLOEXEC, 0));
    hf_status status = hf_graph_read(out, source, NULL, err);
    hf_source_close(source);
    return status;
}

void hf_node_child_end(hf_node_child *child)
{
    if (!child->pid)
        return;
    if (!child->has_ended) {
        (void)kill(child->pid, SIGKILL);
        while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    close(child->output);
    close(child->complaints);
    *child = (hf_node_child){0};
}
