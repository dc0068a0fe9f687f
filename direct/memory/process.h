/* Opens the address space of a live process, which goes on running. */
#ifndef HF_DIRECT_MEMORY_PROCESS_H
#define HF_DIRECT_MEMORY_PROCESS_H

#include "direct/memory/space.h"

/* Fails, with the cause and the fix, if we may not read the process. The caller frees *out. */
hf_status hf_space_of_process(hf_space **out, int pid, hf_error *err);

/* Reads the mappings again, since a running process changes them. */
hf_status hf_space_refresh(hf_space *space, hf_error *err);

/* Fails with what errno means for an attempt to read or stop the process, and with the fix. */
hf_status hf_fail_on_process(hf_error *err, int pid);

#endif
