#include "system/unattended.h"

#include "base/phase.h"

#include <signal.h>
#include <unistd.h>

typedef struct {
    bool (*ask_client)(void);
    pid_t server; /* a standby has a copy of this, and must leave the client alone */
    bool is_cancelled;
    double cancelled_seconds;
} recording;

static recording current;

void hf_unattended_begin(bool (*is_cancelled)(void))
{
    current = (recording){is_cancelled, .server = getpid()};
}

void hf_unattended_end(void)
{
    current = (recording){0};
    hf_interrupts signals = hf_interrupts_so_far();
    if (signals.count)
        (void)kill(getpid(), signals.number);
}

bool hf_is_unattended(void)
{
    return current.ask_client != NULL;
}

double hf_seconds_since_cancellation(void)
{
    return current.is_cancelled ? hf_now_seconds() - current.cancelled_seconds : 0;
}

hf_interrupts hf_with_cancellation(hf_interrupts signals)
{
    if (!current.ask_client || current.server != getpid())
        return signals;
    if (!current.is_cancelled && (current.ask_client() || signals.count)) {
        current.is_cancelled = true;
        current.cancelled_seconds = hf_now_seconds();
    }
    return current.is_cancelled && !signals.count ? (hf_interrupts){.count = 1, .number = SIGTERM}
                                                  : signals;
}
