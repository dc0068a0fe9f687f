/* Cheap looks at a process, which show whether it works, and keep its memory log. */
#ifndef HF_RECORD_PROCESS_READINGS_H
#define HF_RECORD_PROCESS_READINGS_H

#include "record/process/process.h"

/* Takes the readings that are due, and ends a process that has no link and has gone. */
void hf_process_read(hf_process *process);

/* Asks for one now, unless one is under way. Its reply runs no JavaScript in the program. */
void hf_thread_read(hf_thread *thread);

/* Adds a row for this moment. It may come only with a reply. */
void hf_log_memory(hf_process *process, hf_memory_event event);

/* Updates `is_server` and `visits`, likewise. */
void hf_count_visits(hf_process *process);

/* It is inside a native call, which nothing interrupts, and so seems idle when it is not. */
bool hf_thread_is_blocked(const hf_thread *thread);

/* As in execSync('node server.js'): it fell silent just before another process started. */
bool hf_thread_awaits_process(const hf_thread *thread);

/* It has gone quiet, or mostly makes garbage, or has had time enough to start. */
bool hf_thread_has_started(const hf_thread *thread);

#endif
