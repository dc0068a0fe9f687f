/* Makes a typed request of a command's arguments. */
#ifndef HF_CLI_REQUEST_H
#define HF_CLI_REQUEST_H

#include "cli/command.h"

/* The invocation must outlive it, and collects its warnings. The caller clears it. */
hf_request hf_request_of(hf_invocation *run);
void hf_request_clear(hf_request *request);

#endif
