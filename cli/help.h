/* What --help prints, and the parts of it that the manual and the completions share. */
#ifndef HF_CLI_HELP_H
#define HF_CLI_HELP_H

#include "base/sink.h"
#include "cli/command.h"

typedef struct {
    const char *summary;  /* follows the program's name */
    const char *examples; /* one a line */
    const char *rules;    /* what holds for every command */
} hf_introduction;

extern const hf_introduction hf_intro;

/* The option's short name, such as "o", or NULL. */
const char *hf_option_letter(const hf_option *option);

/* As in "-o, --output FILE". The caller frees it. */
char *hf_option_usage(const hf_option *option);

void hf_write_general_help(hf_sink *sink);
void hf_write_command_help(hf_sink *sink, const hf_command *command);

#endif
