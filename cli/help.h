/* What --help prints. */
#ifndef HF_CLI_HELP_H
#define HF_CLI_HELP_H

#include "base/sink.h"
#include "cli/command.h"

void hf_write_general_help(hf_sink *sink);
void hf_write_command_help(hf_sink *sink, const hf_command *command);

#endif
