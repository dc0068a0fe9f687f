/* When `record` takes its snapshots, and when it stops. */
#ifndef HF_RECORD_PROGRAM_SCHEDULE_H
#define HF_RECORD_PROGRAM_SCHEDULE_H

#include "record/program/recorder.h"

/* Returns once the program's plan has been carried out, or it cannot go on. */
hf_status hf_follow_schedule(hf_recorder *recorder, hf_error *err);

#endif
