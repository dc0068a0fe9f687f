/* Counts the signals that ask heapflame to finish. */
#include "system/unattended.h"

#include "base/text.h"

#include <signal.h>

static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction earlier_actions[HF_COUNT(numbers)];
static volatile sig_atomic_t count, last_number, last_from_terminal;

static void on_interrupt(int number, siginfo_t *info, void *context)
{
    (void)context;
    last_number = number;
#ifdef SI_KERNEL /* on Linux, a sender outside our container has no process id either */
    last_from_terminal = number == SIGINT && info->si_code == SI_KERNEL;
#else
    last_from_terminal = number == SIGINT && info->si_pid == 0;
#endif
    count++;
}

void hf_interrupts_catch(void)
{
    struct sigaction action = {.sa_sigaction = on_interrupt, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    count = 0;
    for (size_t i = 0; i < HF_COUNT(numbers); i++) {
        sigaction(numbers[i], NULL, &earlier_actions[i]);
        if (earlier_actions[i].sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

void hf_interrupts_release(void)
{
    for (size_t i = 0; i < HF_COUNT(numbers); i++)
        sigaction(numbers[i], &earlier_actions[i], NULL);
}

hf_interrupts hf_interrupts_so_far(void)
{
    int so_far = count; /* first, so that the rest is at least as new */
    return hf_with_cancellation((hf_interrupts){so_far, last_number, last_from_terminal != 0});
}
