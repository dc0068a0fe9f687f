#include "cli/process.h"

#include "base/limits.h"
#include "base/machine.h"
#include "base/outfile.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/terminal.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static hf_memory_bound memory_limit;
static bool limit_was_given;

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
    handle_unless_ignored(SIGQUIT, on_interrupt, (int)SA_RESETHAND);
    handle_unless_ignored(SIGHUP, on_interrupt, (int)SA_RESETHAND);
}

static void on_exhausted(size_t wanted_bytes, bool at_limit)
{
    (void)wanted_bytes;
    static atomic_flag reporting = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&reporting))
        pause(); /* the other thread is about to end the process */
    hf_outfile_abandon();
    hf_terminal_clear();
    hf_number_text limit = hf_bytes_text((int64_t)memory_limit.bytes);
    if (at_limit)
        (void)fprintf(stderr,
                      "heapflame: out of memory: this needs more than the %s that %s allows\n",
                      limit.text, memory_limit.origin);
    else
        (void)fprintf(stderr, "heapflame: out of memory: the system refused more, with %s in use\n",
                      hf_bytes_text((int64_t)hf_memory_in_use()).text);
    const char *advice =
        HF_HAS_32_BITS ? HF_32_BIT_ADVICE : "Allow more, or copy it to a larger machine.";
    (void)fprintf(stderr, "  A snapshot takes about its uncompressed size in memory. %s\n",
                  at_limit && limit_was_given ? "Raise --max-memory." : advice);
    _exit(HF_EXIT_FAILURE);
}

void hf_process_limit_memory(uint64_t limit_bytes)
{
    limit_was_given = limit_bytes > 0 && limit_bytes <= SIZE_MAX;
    if (limit_was_given) {
        memory_limit = (hf_memory_bound){(size_t)limit_bytes, "--max-memory"};
    } else {
        /* The kernel would kill us with no message. It also counts our code and the allocator's
         * unused memory, so we leave a tenth for those. */
        memory_limit = hf_machine_memory();
        memory_limit.bytes -= memory_limit.bytes / 10;
    }
    hf_memory_set_policy(
        (hf_memory_policy){.limit_bytes = memory_limit.bytes, .on_exhausted = on_exhausted});
}
