/*
 * Recording for a server's client. Our standard input and output are the protocol's, so no program
 * may have them, and the client's cancellation stands for Ctrl-C.
 */
#ifndef HF_SYSTEM_UNATTENDED_H
#define HF_SYSTEM_UNATTENDED_H

#include "system/system.h"

/* `is_cancelled` is asked whenever interrupts are counted, so it must not wait. */
void hf_unattended_begin(bool (*is_cancelled)(void));

/* A real signal that ended the recording was meant for the server, which now dies of it. */
void hf_unattended_end(void);

bool hf_is_unattended(void);

/* 0 if there has been none. */
double hf_seconds_since_cancellation(void);

/* For hf_interrupts_so_far: counts a cancellation as one SIGTERM. */
hf_interrupts hf_with_cancellation(hf_interrupts signals);

#endif
