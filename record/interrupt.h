/* While recording, Ctrl-C, SIGTERM and SIGHUP ask heapflame to finish, and do not kill it. */
#ifndef HF_RECORD_INTERRUPT_H
#define HF_RECORD_INTERRUPT_H

#include <stdbool.h>

typedef struct {
    int count;          /* so far */
    int number;         /* of the last signal */
    bool from_terminal; /* if so, the program that we started got it too */
} hf_interrupts;

/* Signals that are ignored stay ignored. */
void hf_interrupts_catch(void);
void hf_interrupts_release(void);

hf_interrupts hf_interrupts_so_far(void);

/* Waits never last longer than this, so that an interrupt is noticed. */
enum { HF_POLL_MILLISECONDS = 20 };

#endif
