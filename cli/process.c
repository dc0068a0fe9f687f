#include "cli/process.h"

#include "base/outfile.h"
#include "base/units.h"
#include "cli/command.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static size_t memory_limit_bytes;

/* Dies of the same signal, which is how a shell knows to stop its loop. */
static void on_interrupt(int number)
{
    hf_outfile_abandon();
    (void)raise(number);
}

/* Unlike an ignored signal, a handled one is not passed on to the programs that we start. */
static void on_failed_write(int number)
{
    (void)number;
}

static void handle_unless_ignored(int number, void (*handler)(int), int flags)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_IGN)
        return;
    action = (struct sigaction){.sa_handler = handler, .sa_flags = flags};
    sigaction(number, &action, NULL);
}

void hf_process_handle_signals(void)
{
    handle_unless_ignored(SIGPIPE, on_failed_write, SA_RESTART);
    handle_unless_ignored(SIGXFSZ, on_failed_write, SA_RESTART);
    handle_unless_ignored(SIGINT, on_interrupt, (int)SA_RESETHAND);
    handle_unless_ignored(SIGTERM, on_interrupt, (int)SA_RESETHAND);
    handle_unless_ignored(SIGHUP, on_interrupt, (int)SA_RESETHAND);
}

static void on_exhausted(size_t wanted_bytes, bool at_limit)
{
    (void)wanted_bytes;
    hf_outfile_abandon();
    (void)fprintf(stderr, "heapflame: out of memory: %s %s\n  %s\n",
                  at_limit ? "this needs more than the limit of" : "the system refused more than",
                  hf_bytes_text((int64_t)(at_limit ? memory_limit_bytes : hf_memory_in_use())).text,
                  "A snapshot takes about its own size in memory. Raise --max-memory, or use a "
                  "larger machine.");
    _exit(HF_EXIT_FAILURE);
}

static size_t available_bytes(void)
{
    long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? (size_t)pages * (size_t)sysconf(_SC_PAGESIZE) : SIZE_MAX;
}

void hf_process_limit_memory(size_t limit_bytes)
{
    memory_limit_bytes = limit_bytes ? limit_bytes : available_bytes();
    hf_memory_set_policy(
        (hf_memory_policy){.limit_bytes = memory_limit_bytes, .on_exhausted = on_exhausted});
}
