/* Starts a program with the preload in its NODE_OPTIONS, passes signals on to it, and stops it. */
#ifndef HF_RECORD_PROGRAM_LAUNCH_H
#define HF_RECORD_PROGRAM_LAUNCH_H

#include "record/program/recorder.h"

hf_status hf_launch(hf_recorder *recorder, const char *const *command, hf_error *err);

/* Takes in new processes, interrupts, and the child's end. */
void hf_launch_step(hf_recorder *recorder);

bool hf_launch_has_ended(const hf_recorder *recorder);

/* The user has interrupted so often that nothing more is waited for. */
bool hf_is_impatient(const hf_recorder *recorder);

/* Ends the child and all its descendants, unless it ended by itself and left them behind. */
void hf_launch_stop(hf_recorder *recorder);

#endif
