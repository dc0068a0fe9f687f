/*
 * All that recording asks of the system, apart from files. system/ does it with POSIX calls, and
 * the WebAssembly build asks Node.
 */
#ifndef HF_SYSTEM_SYSTEM_H
#define HF_SYSTEM_SYSTEM_H

#include "base/error.h"

/* Interrupts. While they are caught, Ctrl-C, SIGTERM and SIGHUP are counted, and do not kill. */

typedef struct {
    int count;          /* so far */
    int number;         /* of the last signal */
    bool from_terminal; /* if so, the program that we started got it too */
} hf_interrupts;

/* Signals that are ignored stay ignored. */
void hf_interrupts_catch(void);
void hf_interrupts_release(void);
hf_interrupts hf_interrupts_so_far(void);

/* Processes */

typedef enum {
    HF_STREAMS_SHARED,    /* it has ours; the terminal's mode is put back when it ends */
    HF_STREAMS_NO_OUTPUT, /* the same, but its standard output goes to our standard error */
    HF_STREAMS_APART,     /* no input, output to our standard error, and no Ctrl-C */
    HF_STREAMS_NONE,
    HF_STREAMS_NONE_APART, /* no streams, and no Ctrl-C */
} hf_streams;

/* Such a process leads a group of its own, which its descendants belong to. */
static inline bool hf_runs_apart(hf_streams streams)
{
    return streams == HF_STREAMS_APART || streams == HF_STREAMS_NONE_APART;
}

typedef struct {
    const char *const *words;  /* a program on PATH and its arguments, then NULL */
    const char *shell_command; /* in place of `words` */
    const char *node_options;  /* in place of our NODE_OPTIONS, or NULL to keep them */
    hf_streams streams;
} hf_start_options;

typedef struct {
    int id;
    hf_streams streams;
} hf_started;

enum { HF_SIGNAL_STATUS_BASE = 128 };

typedef struct {
    int exit_status; /* as a shell gives it */
    int signal;      /* that killed it, or 0 */
} hf_ending;

/* Returns 0 or an errno. */
int hf_system_start(hf_started *out, const hf_start_options *options);

/* Does not wait. Once it has said yes, the process must not be asked about or signalled again. */
bool hf_system_has_ended(hf_ending *out, hf_started process);

/* One that runs apart gets the signal with all its descendants. */
void hf_system_signal(hf_started process, int number);

typedef void hf_cleanup(void *context);

typedef struct {
    int id; /* 0 if there is none */
    int lifeline;
} hf_standby;

/*
 * Starts a process that runs the cleanup when we end, in whatever way, unless it was cancelled. It
 * has that socket, and our memory as it is now. WebAssembly has no such processes.
 */
hf_standby hf_standby_start(int socket, hf_cleanup *cleanup, void *context);
void hf_standby_cancel(hf_standby standby);

bool hf_system_is_root(void);

/* The program that runs a script of ours, as in `node FILE`. */
const char *hf_system_node(void);

/* The program that shows a file on the desktop. */
const char *hf_system_opener(void);

/* Where temporary files go by the user's choice, or else by the system's. */
const char *hf_system_temporary_folder(bool as_chosen);

/* Sockets, which are streams of bytes. Only connecting and waiting block. */

enum { HF_NO_SOCKET = -1, HF_HOST_BYTES = 256 };

/*
 * Listens for this user's processes. *address is what Node's net.connect takes, and the caller
 * frees it in any case. `folder` is private, and may hold the socket. Returns 0 or an errno.
 */
int hf_system_listen(int *out, char **address, const char *folder);

/* HF_NO_SOCKET if nobody is waiting. */
int hf_system_accept(int listener);

/* The process at the other end of an accepted socket, by the id that it has for us; or 0. */
int hf_system_peer(int socket);

/*
 * Connects by TCP, and replaces `host` by the number that answered. It gives up at an interrupt.
 * Returns 0 or an errno, which is ENOENT for an unknown host.
 */
int hf_system_connect(int *out, char host[HF_HOST_BYTES], uint16_t port, double timeout_seconds);

/* These give how many bytes passed, which may be 0; or -1 once the other side has closed. */
int hf_system_read(int socket, char *bytes, size_t capacity);
int hf_system_write(int socket, hf_text bytes);

void hf_system_close(int socket);

/* Waits until one can be read or accepted from, or for 20 ms, so that an interrupt is noticed. */
void hf_system_wait(const int *sockets, size_t count);

/* The same for a tenth as long, where the system can. False if nothing happened. */
bool hf_system_wait_briefly(const int *sockets, size_t count);

#endif
