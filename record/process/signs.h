/*
 * Whether a process's memory outside the heap is worth examining. RSS cannot tell, since a leak
 * first fills the room that a snapshot has left in malloc. So this counts what malloc has in use.
 */
#ifndef HF_RECORD_PROCESS_SIGNS_H
#define HF_RECORD_PROCESS_SIGNS_H

#include "heapsnap/outside/kinds.h"
#include "record/process/process.h"

typedef struct {
    hf_outside_reading untouched; /* from before its first snapshot; zeroed off Linux */
    int64_t rate;                 /* bytes a second, if it seems to grow; or else 0 */
    bool gains_threads;
    bool is_high;
    bool is_uneven; /* it rises or falls by enough to hide a leak */
} hf_suspicion;

/* Reads /proc, and takes the heaps' sizes from their last readings. It gives no external bytes. */
hf_outside_reading hf_read_outside(const hf_process *process);

/* Call it before and after each round of snapshots. */
void hf_note_signs(const hf_process_family *family, bool is_after_snapshot);

hf_suspicion hf_suspicion_of(const hf_process *process);

#endif
