#include "record/browser.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif

/* An opener that fails does so at once. One that works may stay for as long as the browser. */
static bool fails_soon(pid_t child)
{
    int status = 0;
    for (int waits = 0; waits < 50 && waitpid(child, &status, WNOHANG) == 0; waits++)
        (void)poll(NULL, 0, 20);
    return status != 0;
}

void hf_open_in_browser(const char *path, hf_warnings *warnings)
{
    char absolute[PATH_MAX]; /* so that it cannot pass for an option or a URL */
    if (!realpath(path, absolute))
        return;
    char *opener = getenv("BROWSER");
    char *words[] = {opener && opener[0] ? opener : OPENER, absolute, NULL};

    /* A browser that kept our streams would keep a pipeline from ending. */
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
    pid_t child = 0;
    if (posix_spawnp(&child, words[0], &streams, NULL, words, environ) != 0 || fails_soon(child))
        hf_warn(warnings, "%s could not open %s\nOpen it yourself, or set BROWSER.", words[0],
                path);
    posix_spawn_file_actions_destroy(&streams);
}
