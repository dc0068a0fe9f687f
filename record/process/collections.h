/* Counts the garbage collections of a thread, where the plan includes freed objects. */
#ifndef HF_RECORD_PROCESS_COLLECTIONS_H
#define HF_RECORD_PROCESS_COLLECTIONS_H

#include "record/process/process.h"

/* Asks for those since the last time. The thread's count rises with the reply. */
void hf_count_collections(hf_thread *thread);
void hf_count_collections_if_due(hf_thread *thread);

/* The same without counting them, after a call that makes V8 collect. */
void hf_skip_collections(hf_thread *thread);

#endif
