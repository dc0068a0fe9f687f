/* Saves what must not wait to be asked for: checkpoints, and the last recording of each thread. */
#ifndef HF_RECORD_PROGRAM_SAVING_H
#define HF_RECORD_PROGRAM_SAVING_H

#include "record/process/process.h"

/* Does not wait. It lets go of a thread that is leaving once its last recording is there. */
void hf_save_what_is_due(hf_process *process);

/* Whether a file of one of its threads is still being written. */
bool hf_is_saving(const hf_process *process);

#endif
