/* Quotes the words of a command for the shell that the user will paste it into. */
#ifndef HF_BASE_SHELL_H
#define HF_BASE_SHELL_H

#include "base/sink.h"

typedef enum { HF_SHELL_POSIX, HF_SHELL_CMD, HF_SHELL_POWERSHELL } hf_shell;

/* As the environment tells. */
hf_shell hf_users_shell(void);

void hf_write_shell_word(hf_sink *sink, hf_text word, hf_shell shell);

#endif
