/* Reaches a program that is already running, by its process id or its inspector's address. */
#ifndef HF_RECORD_PROGRAM_ATTACH_H
#define HF_RECORD_PROGRAM_ATTACH_H

#include "record/program/recorder.h"

hf_status hf_attach(hf_recorder *recorder, const hf_whereabouts *whereabouts, hf_error *err);

#endif
