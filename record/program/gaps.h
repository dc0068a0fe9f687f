/* What was not seen of a program. "No leak" is said only where there is no such gap. */
#ifndef HF_RECORD_PROGRAM_GAPS_H
#define HF_RECORD_PROGRAM_GAPS_H

#include "record/program/recorder.h"

/* The first thread that died of memory, or whose process crashed; or NULL. */
const hf_thread *hf_find_casualty(const hf_process_family *family);

/* Fails if the command ran no program that we could reach. */
hf_status hf_check_reach(const hf_recorder *recorder, hf_error *err);

/*
 * Fails, and says which and why, if a process died or failed, could not be recorded, or has fewer
 * snapshots than are `needed` because it missed some.
 */
hf_status hf_check_family(const hf_process_family *family, size_t needed, hf_error *err);

const char *hf_cause_of_miss(const hf_thread *thread);

#endif
