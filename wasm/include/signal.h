/* No signal reaches the module: wasm/host/command.js takes them, and cleans up in its stead. */
#ifndef HF_WASM_SIGNAL_H
#define HF_WASM_SIGNAL_H

#include <sys/types.h>

enum {
    SIGHUP = 1,
    SIGINT,
    SIGQUIT,
    SIGILL,
    SIGTRAP,
    SIGABRT,
    SIGBUS,
    SIGKILL = 9,
    SIGUSR1,
    SIGSEGV,
    SIGPIPE = 13,
    SIGTERM = 15,
    SIGXFSZ = 25
};
enum { SA_RESTART = 1, SA_RESETHAND };

#define SIG_IGN ((void (*)(int))0)

struct sigaction {
    void (*sa_handler)(int);
    int sa_flags;
};

int kill(pid_t process, int number);
int raise(int number);
int sigaction(int number, const struct sigaction *action, struct sigaction *earlier);

#endif
