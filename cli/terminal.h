/* Everything that goes to standard error: progress, timings, warnings and errors. */
#ifndef HF_CLI_TERMINAL_H
#define HF_CLI_TERMINAL_H

#include "base/error.h"
#include "base/phase.h"

/* Shows progress if standard error is a terminal, and each phase's cost if `timings` is set. */
hf_observer hf_terminal_observer(bool timings);

/* Takes the progress line away, before other output. */
void hf_terminal_clear(void);

void hf_terminal_warnings(const hf_warnings *warnings);
void hf_terminal_error(const hf_error *err);

#endif
