/* Starts, signals and awaits processes. */
#include "system/system.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif

/* Node would leave raw mode as it died of a signal, but the preload replaces that handler. */
static struct termios terminal_mode;
static bool has_terminal_mode;

static bool shares_terminal(hf_streams streams)
{
    return streams == HF_STREAMS_SHARED || streams == HF_STREAMS_NO_OUTPUT;
}

static void connect_streams(posix_spawn_file_actions_t *actions, hf_streams streams)
{
    if (!shares_terminal(streams))
        posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (streams == HF_STREAMS_NONE || streams == HF_STREAMS_NONE_APART)
        posix_spawn_file_actions_addopen(actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (streams != HF_STREAMS_SHARED)
        posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
}

static hf_names environment_with(const char *node_options)
{
    hf_names variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!node_options || !hf_text_starts(hf_text_of(*variable), "NODE_OPTIONS="))
            HF_PUSH(&variables, hf_text_copy(hf_text_of(*variable)));
    if (node_options)
        HF_PUSH(&variables, hf_format("NODE_OPTIONS=%s", node_options));
    HF_PUSH(&variables, NULL);
    return variables;
}

int hf_system_start(hf_started *out, const hf_start_options *options)
{
    const char *const shell_words[] = {"/bin/sh", "-c", options->shell_command, NULL};
    const char *const *words = options->shell_command ? shell_words : options->words;
    if (shares_terminal(options->streams))
        has_terminal_mode = tcgetattr(STDIN_FILENO, &terminal_mode) == 0;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    connect_streams(&actions, options->streams);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    if (hf_runs_apart(options->streams))
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    hf_names environment = environment_with(options->node_options);

    pid_t id = 0;
    int failure =
        posix_spawnp(&id, words[0], &actions, &attributes, (char *const *)words, environment.items);
    *out = (hf_started){id, options->streams};
    hf_names_clear(&environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool hf_system_has_ended(hf_ending *out, hf_started process)
{
    int status = 0;
    if (waitpid(process.id, &status, WNOHANG) == 0)
        return false;
    out->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    out->exit_status = out->signal ? HF_SIGNAL_STATUS_BASE + out->signal : WEXITSTATUS(status);
    if (shares_terminal(process.streams) && has_terminal_mode &&
        tcgetpgrp(STDIN_FILENO) == getpgrp())
        (void)tcsetattr(STDIN_FILENO, TCSANOW, &terminal_mode);
    return true;
}

void hf_system_signal(hf_started process, int number)
{
    (void)kill(hf_runs_apart(process.streams) ? -process.id : process.id, number);
}

bool hf_system_is_root(void)
{
    return geteuid() == 0;
}

const char *hf_system_node(void)
{
    return "node";
}

const char *hf_system_opener(void)
{
    return OPENER;
}

const char *hf_system_temporary_folder(bool as_chosen)
{
    const char *chosen = getenv("TMPDIR");
    return as_chosen && chosen ? chosen : "/tmp";
}
