/* Follows the process tree, to find the processes that no preload has told us of. */
#ifndef HF_RECORD_PROGRAM_RELATIVES_H
#define HF_RECORD_PROGRAM_RELATIVES_H

#include "record/program/recorder.h"

/* Follows this process and its descendants from now on. */
void hf_add_relative(hf_recorder *recorder, int pid);

/* Brings the list up to date. */
void hf_take_census(hf_recorder *recorder);

/* Does so now and then, and finds a way into each relative that runs JavaScript. */
void hf_follow_relatives(hf_recorder *recorder);

/* Finds a way into a Node process of this machine that has no agent. */
hf_status hf_enter_process(hf_process *process, bool has_relatives, hf_error *err);

/* Whether some relative runs JavaScript, and is neither recorded nor given up yet. */
bool hf_awaits_relative(const hf_recorder *recorder);

#endif
