/* How this process meets signals and the end of its memory. */
#ifndef HF_CLI_PROCESS_H
#define HF_CLI_PROCESS_H

#include <stdint.h>

/* A closed pipe or a full disk becomes a failed write; Ctrl-C removes an unfinished output. */
void hf_process_handle_signals(void);

/* Running out of memory then ends the program with a message. 0 means what there is. */
void hf_process_limit_memory(uint64_t limit_bytes);

#endif
