/* The arguments that say which program `record` and `diagnose` are to watch. */
#ifndef HF_CLI_PROGRAM_H
#define HF_CLI_PROGRAM_H

#include "cli/command.h"
#include "record/plan.h"

extern const hf_option hf_program_options[];

/* *out points into the invocation. */
hf_status hf_whereabouts_of(hf_whereabouts *out, hf_invocation *run, hf_error *err);
double hf_timeout_of(const hf_invocation *run);

#endif
