/* What Linux's /proc says of a process. Elsewhere, and once it has gone, nothing is known. */
#ifndef HF_SYSTEM_PROCFS_H
#define HF_SYSTEM_PROCFS_H

#include "base/error.h"

typedef enum { HF_RUNS_OTHER, HF_RUNS_NODE, HF_RUNS_OTHER_JAVASCRIPT } hf_runtime;

/* NULL with errno set if it cannot be read. The caller frees it. */
char *hf_pid_executable(int pid);
char *hf_pid_folder(int pid); /* its working directory, likewise */
hf_runtime hf_runtime_of(const char *executable);

/* Its "cmdline" or "environ", with a newline after each word. The caller frees it. */
char *hf_pid_words(int pid, const char *file);

/* What follows the last `name` in such words, up to the next space or newline. */
hf_text hf_word_after(const char *words, const char *name);

int hf_pid_parent(int pid); /* or 0 */
void hf_pid_add_children(hf_indexes *out, int pid);

typedef struct {
    uint64_t start_ticks; /* tells it from a later process with its id; 0 if it has ended */
    int64_t rss_bytes;
    double starved_seconds; /* that its main thread has waited for a CPU */
} hf_vitals;

hf_vitals hf_pid_vitals(int pid);

double hf_pid_starved_seconds(int pid);

typedef struct {
    int64_t mapped_bytes; /* its address space, used or not */
    int64_t rss_bytes;
} hf_sizes;

hf_sizes hf_pid_sizes(int pid);

/* The most that its RSS has ever been. */
int64_t hf_pid_highest_rss(int pid);

bool hf_pid_catches(int pid, int signal_number);
bool hf_pid_shares_network(int pid);

/* A TCP socket on its network, whoever has it. */
typedef struct {
    const char *loopback; /* the address that reaches it from this machine, or NULL */
    uint16_t port, remote_port;
    bool listens;
    bool is_its_own; /* and listens */
} hf_tcp_socket;

typedef HF_ARRAY(hf_tcp_socket) hf_tcp_sockets;

/* The caller frees `items`. */
hf_tcp_sockets hf_pid_sockets(int pid);

/* Whether it listens on the port itself. */
bool hf_pid_listens(int pid, uint16_t port);

/* How many processes the kernel has killed for want of memory. */
uint64_t hf_oom_kill_count(void);

#endif
