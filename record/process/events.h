/* What a process tells us unasked, and the calls that make it do so. */
#ifndef HF_RECORD_PROCESS_EVENTS_H
#define HF_RECORD_PROCESS_EVENTS_H

#include "record/process/process.h"

/* Takes over the socket of an agent, which will introduce its process. */
void hf_process_accept(hf_process_family *family, int socket);

/* Once its link is open: starts its recording, and lets it run if it waited for a debugger. */
hf_status hf_process_greet(hf_process *process, hf_error *err);

/* Has each of its threads wait for its last recording, as at its end. */
void hf_process_leave(hf_process *process);

/* Lets it run its first line, where the plan makes processes wait for that. */
void hf_process_let_start(hf_process *process);

#endif
