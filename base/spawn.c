#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif

/* Its input and its complaints are temporary files, so that neither side can block the other. */
struct hf_child {
    pid_t pid;
    char *name;
    FILE *input, *complaints;
    hf_source *output;
};

static void child_free(hf_child *child)
{
    if (child->input)
        (void)fclose(child->input);
    if (child->complaints)
        (void)fclose(child->complaints);
    hf_free(child->name);
    hf_free(child);
}

static bool copy_input(FILE *file, hf_source *input)
{
    for (hf_text bytes; input && (bytes = hf_source_peek(input, 1)).length;) {
        if (fwrite(bytes.data, 1, bytes.length, file) != bytes.length)
            return false;
        hf_source_skip(input, bytes.length);
    }
    return fflush(file) == 0 && fseek(file, 0, SEEK_SET) == 0;
}

/* Returns 0 or an errno. */
static int launch(hf_child *child, const char *const *words)
{
    int ends[2];
    if (pipe(ends) != 0)
        return errno;
    (void)fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(child->input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(child->complaints), STDERR_FILENO);

    /* We ignore SIGPIPE, but it is what ends a child that we have stopped reading. */
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    int failure =
        posix_spawnp(&child->pid, words[0], &actions, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure)
        close(ends[0]);
    else
        child->output = hf_source_from_descriptor(ends[0]);
    return failure;
}

hf_status hf_child_start(hf_child **out, const char *const *words, hf_source *input, hf_error *err)
{
    hf_child *child = HF_NEW_ZEROED(hf_child, 1);
    child->name = hf_text_copy(hf_text_of(words[0]));
    child->input = tmpfile();
    child->complaints = tmpfile();
    hf_status status = HF_OK;
    if (!child->input || !child->complaints || !copy_input(child->input, input))
        status = hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot write a temporary file for %s: %s",
                         words[0], strerror(errno));
    else if (input)
        status = hf_source_status(input, err);

    int failure = status == HF_OK ? launch(child, words) : 0;
    if (failure && failure != ENOENT)
        status =
            hf_fail(err, HF_IO, HF_NO_OFFSET, "cannot start %s: %s", words[0], strerror(failure));
    *out = child->output ? child : NULL;
    if (!*out)
        child_free(child);
    return status;
}

hf_source *hf_child_output(hf_child *child)
{
    return child->output;
}

hf_status hf_child_finish(hf_child *child, hf_error *err)
{
    hf_source_close(child->output);
    int ending = 0;
    while (waitpid(child->pid, &ending, 0) < 0 && errno == EINTR)
        continue;
    hf_status status = HF_OK;
    if (ending != 0 && !(WIFSIGNALED(ending) && WTERMSIG(ending) == SIGPIPE)) {
        char said[400];
        ssize_t length = pread(fileno(child->complaints), said, sizeof said, 0);
        hf_text words = hf_text_trim((hf_text){said, (size_t)HF_MAX(length, 0)});
        status = hf_fail(err, HF_IO, HF_NO_OFFSET, "%s failed%s%.*s", child->name,
                         words.length ? ": " : "", HF_TEXT_ARGS(words));
    }
    child_free(child);
    return status;
}
